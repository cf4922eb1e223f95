import { expect, test } from 'vitest'
import { weakenedApproval } from '../../src/run/engine/kept-approvals.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { approve, makeKey } from '../support/approvers.ts'
import { book, log, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { choose, way } from './books.ts'

const WIPE = step('wipe', log('wipe'))
const ESCALATED = '<End outcome="escalated" unresolved />'
const textWith = (otherwise: string, ...rest: string[]) =>
  book(
    'inputs:\n  STAGE: { default: prod }',
    choose({ on: 'STAGE' }, way('prod', step('sign', approve())), ...rest, tag('Otherwise', {}, otherwise)),
    WIPE,
  )

test.each([
  ['<End outcome="escalated" unresolved when="STAGE == never" />', true],
  [step('note', log('note')), true],
  [`${step('first', log('wipe'))}\n\n${ESCALATED}`, true],
  ['<End outcome="handed-on" unresolved>Call them.</End>', false],
])('a reload keeps the ending that guards an action beside an approval: %s', (otherwise, isRefused) => {
  const planOf = (text: string) => parseRunbook(text, 'a.mdx', () => '').plan
  const refusal = weakenedApproval(planOf(textWith(ESCALATED)), planOf(textWith(otherwise)), {})
  expect(refusal?.includes('keep each <End>') ?? false).toBe(isRefused)
})

test('no case is taken by hand round an approval, but one that only ends the run is', async () => {
  const box = sandbox()
  box.write('approvers', makeKey(box, 'ada'))
  const text = textWith(ESCALATED, way('staging'))
  const flags = (id: string) => ['--choose', `cause=${id}`, '--reason', 'hurry']
  expect(await box.runText(text, flags('staging'))).toMatchObject({
    exit: 1,
    messages: expect.stringContaining('needs an approval'),
  })
  expect((await box.run(['resume', 'last', '--yes', ...flags('staging')])).exit).toBe(1)
  expect((await box.json(['resume', 'last', '--yes', ...flags('otherwise')])).summary.outcome).toBe('escalated')
  expect(box.read('log')).toBeUndefined()
})
