// Runbooks that roll ten items. An item fails its check while the file `bad-ITEM` exists.
import { book, log, sh, step, tag } from '../support/runbook.ts'
import type { Sandbox } from '../support/sandbox.ts'

export const TEN = 'inputs:\n  L: { type: list, default: [a, b, c, d, e, f, g, h, i, j] }'
export const DRAIN = step(
  { id: 'drain', owes: 'enable' },
  log('drain "$N"'),
  tag('Rollback', {}, sh('test ! -e "stuck-$N"'), log('undrain "$N"')),
)
export const RESTART = step('restart', log('restart "$N"'), sh('test ! -e "bad-$N"', 'verify'))
export const ENABLE = step('enable', log('enable "$N"'))
export const WINDOW = tag(
  'Guard',
  { id: 'window', title: 'The window is open' },
  sh('echo window >> tries; test ! -e closed', 'verify'),
)

export function each(attributes: Record<string, string>, ...body: string[]) {
  return tag('Each', { item: 'N', of: 'L', ...attributes }, ...(body.length ? body : [RESTART, ENABLE]))
}

export const roll = (attributes: Record<string, string>, ...body: string[]) => book(TEN, each(attributes, ...body))

/** The items for which this word was logged, sorted. */
export function logged(box: Sandbox, word: string) {
  const items = [...(box.read('log') ?? '').matchAll(new RegExp(`^${word} (.*)`, 'gm'))].map(([, item]) => item)
  return items.toSorted().join('')
}

export function spoil(box: Sandbox, items: string) {
  for (const item of items) box.write(`bad-${item}`, '')
}
