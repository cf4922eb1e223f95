import { expect, test } from 'vitest'
import { checkInput } from '../../src/plan/inputs.ts'
import { tryReload } from '../../src/run/engine/reloading.ts'
import type { RunEvent } from '../../src/run/state/events.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { byHand } from '../conformance/by-hand.ts'
import { startReader } from '../paste/reader.ts'
import { World } from '../run/world.ts'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const SPOOL = 'inputs:\n  SPOOL: { type: path, default: ~/spool }'

test('a placeholder, and a from command, get the home folder', async () => {
  const box = sandbox()
  const env = { HOME: box.root }
  box.write('plain.md', sh('echo <dir> >> log'))
  await box.run(['run', 'plain.md', '--yes', '--input', 'dir=~/x'], env)
  await box.runText(book(`${SPOOL}\n  SEEN: { from: 'echo "in $SPOOL"' }`, step('a', log('"$SEEN"'))), [], env)
  expect(box.read('log')).toBe(`${box.root}/x\nin ${box.root}/spool\n`)
})

test('in a rehearsal, ~ is not the real home folder', async () => {
  const box = sandbox()
  box.write('spool/kept', 'real')
  box.write('a.mdx', book(SPOOL, step('a', sh('test "$SPOOL" = "$HOME/spool"; rm -f "$SPOOL/kept"'))))
  box.write('a.rehearsal.yaml', '{}')
  const { exit } = await box.run(['rehearse', 'a.mdx'], { HOME: box.work })
  expect([exit, box.read('spool/kept')]).toEqual([0, 'real'])
})

test('an included runbook’s paths get the home folder in a run, pasted and by hand', async () => {
  const front = 'inputs:\n  OWN: { type: path, default: ~/own }\n  BOUND: { type: path }\n  SPOOL: {}'
  const show = sh('all="$OWN $BOUND $SPOOL"; echo "${all//"$HOME"/H}" >> log')
  const files = { 'part.mdx': book(front, step({ id: 'a', title: 'In ${OWN}' }, show)) }
  const text = book(SPOOL, '<Include src="./part.mdx" id="part" BOUND="~/bound" />')
  const box = sandbox()
  box.write('part.mdx', files['part.mdx'])
  await box.runText(text)
  const reader = await startReader(text, { files: { '/home/author/books/part.mdx': files['part.mdx'] } })
  await reader.finish()
  const logs = [box, reader.box, await byHand(text, {}, {}, files)].map((each) => each.read('log'))
  expect(logs).toEqual(Array(3).fill('H/own H/bound H/spool\n'))
})

test('~ is refused in what a host is sent, and so is another user’s', () => {
  const front =
    'inputs:\n  THERE: { type: path }\n  HERE: { type: path }\nenv:\n  BELOW: ${THERE}/x\n  SENT: ~/x\n  KEPT: ~/y'
  const { plan, diagnostics } = parseRunbook(book(front, step('a', sh('ls "$BELOW" "$SENT"', 'host=node'))), 'a.mdx')
  expect(diagnostics.map(({ reason }) => reason)).toEqual([expect.stringMatching(/^SENT goes to another host/)])
  expect(plan.inputs.map((input) => checkInput(input, '~/x'))).toEqual([
    expect.stringMatching(/another host/),
    undefined,
  ])
  expect(checkInput(plan.inputs[1]!, '~bob/x')).toMatch(/another user/)
})

test('a run that stored ~ in env takes the same text without going back', async () => {
  const world = new World(book('env:\n  CONFIG: ~/kube', step('a', sh('true')), step('b', sh('true'))))
  await world.ask('run', 'a', { pace: 'step' })
  await world.end('passed')
  const { plan, by } = world.state.created
  const stored = world.events.map((event): RunEvent =>
    event.type === 'created' ? { ...event, version: 2, plan: { ...plan, env: { CONFIG: '~/kube' } } } : event,
  )
  expect(tryReload(stored, { plan }, {}, by)).toHaveProperty('events')
  expect(tryReload(stored, { plan: { ...plan, env: { CONFIG: '${HOME}/other' } } }, {}, by)).toHaveProperty('refusal')
})

test.each([
  ['x=$(false; echo late); echo "$x"', /failed with exit code 1/],
  [String.raw`printf "caf\351"`, /not UTF-8/],
])('from: %s gives no value', async (command, reason) => {
  const { exit, stderr } = await sandbox().runText(
    book(`inputs:\n  NAME: { from: '${command}' }`, step('a', sh('true'))),
  )
  expect([exit, stderr]).toEqual([2, expect.stringMatching(reason)])
})

test('by hand, a from command that fails gives no value', async () => {
  const front = `inputs:\n  BAD: { from: 'echo part; x=$(false; echo late)' }\n  GOOD: { from: echo 'a b' }`
  const { read } = await byHand(book(front, step('a', log('"${BAD-none} $GOOD"'))))
  expect(read('log')).toBe('none a b\n')
})

test('a list that is not UTF-8 is not gone through under other names', async () => {
  const loop = tag('Each', { item: 'FILE', of: 'FILES' }, step('remove', sh('rm -f "$FILE"')))
  const { exit, messages } = await sandbox().runText(book('', step('list', sh(String.raw`FILES=$'caf\xe9'`)), loop))
  expect([exit, messages]).toEqual([1, expect.stringMatching(/not UTF-8/)])
})
