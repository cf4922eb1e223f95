import fs from 'node:fs'
import { expect, test } from 'vitest'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const NODE = 'inputs:\n  NODE: {}'
const GATE = step('gate', sh('test -f open', 'verify'))
const undoable = (id: string) => step(id, log(`${id}`), tag('Rollback', {}, log(`undo-${id}`)))

test('a step that acted on two nodes is undone for both, newest first, and the record names each', async () => {
  const box = sandbox()
  const drain = step('drain', log('drain "$NODE"'), tag('Rollback', {}, log('undo "$NODE"')))
  const { id } = await box.runText(book(NODE, drain, step('wipe', log('wipe')), GATE), ['--input', 'NODE=a'])
  await box.run(['resume', id, '--yes', '--from', 'drain', '--input', 'NODE=b'])
  const { summary, stderr } = await box.json(['abort', id, '--rollback', '--yes'])
  expect(box.read('log')).toBe('drain a\nwipe\ndrain b\nwipe\nundo b\nundo a\n')
  expect(stderr).toMatch(/wipe: no rollback/)
  expect(summary.acts).toMatchObject([
    { step: 'wipe', undo: 'no rollback' },
    { step: 'drain', values: { NODE: 'b' }, undo: 'passed' },
    { step: 'drain', values: { NODE: 'a' }, undo: 'passed' },
  ])
  expect((await box.run(['report', id])).stdout).toMatch(/NODE=b.*rolled back[^]*NODE=a.*rolled back/)
})

test('paying for one node does not pay for the other, so the run waits for that at its end', async () => {
  const box = sandbox()
  const steps = [step({ id: 'drain', owes: 'back' }, log('drain "$NODE"')), GATE, step('back', log('back "$NODE"'))]
  const { id } = await box.runText(book(NODE, ...steps), ['--input', 'NODE=a'])
  box.write('open', '')
  const waiting = await box.json(['resume', id, '--yes', '--from', 'drain', '--input', 'NODE=b'])
  expect(waiting).toMatchObject({ exit: 3, summary: { owes: [{ by: 'drain', step: 'back', values: { NODE: 'a' } }] } })
  expect(await box.json(['resume', id, '--yes', '--rerun'])).toMatchObject({ exit: 0, summary: { owes: [] } })
  expect(box.read('log')).toBe('drain a\ndrain b\nback b\nback a\n')
})

test('a baseline is taken again only when an input that it read has changed', async () => {
  const box = sandbox()
  const base = step('base', sh('echo "$NODE" | tee -a taken', 'verify capture=BASE keep'), log('"$BASE $OTHER"'))
  const { id } = await box.runText(book(`${NODE}\n  OTHER: { default: x }`, base, GATE), ['--input', 'NODE=a'])
  for (const change of ['OTHER=y', 'NODE=b'])
    await box.run(['resume', id, '--yes', '--from', 'base', '--input', change])
  expect([box.read('taken'), box.read('log')]).toEqual(['a\nb\n', 'a x\na y\nb y\n'])
})

test('a confirmation is asked again for a value that nobody saw, but not for one that the action does not name', async () => {
  const box = sandbox()
  const checks = [sh('cat victims', 'verify capture=VICTIMS'), sh('date +%N', 'verify capture=NOW')]
  box.write('victims', 'old')
  const { id } = await box.runText(book('', step('purge', ...checks, tag('Confirm', {}, 'Go?'), log('"$VICTIMS"'))))
  box.write('victims', 'live')
  const confirm = ['resume', id, '--yes', '--confirm', 'purge']
  expect(await box.json(confirm)).toMatchObject({ exit: 3, messages: expect.stringMatching(/VICTIMS.*old.*live/) })
  expect(box.read('log')).toBeUndefined()
  expect((await box.json(confirm)).exit).toBe(0)
  expect(box.read('log')).toBe('live\n')
})

test('each command that is printed names its step, and is refused at any other', async () => {
  const box = sandbox()
  const loop = tag('Each', { item: 'N', of: 'LIST' }, step('look', sh('false', 'verify')))
  const { stderr } = await box.runText(book('inputs:\n  LIST: { type: list, default: [a, b] }', loop))
  const printed = stderr.match(/stepgate resume .*/g)!
  expect(printed.filter((command) => !command.includes("--step 'look[a]'"))).toEqual([])
  const override = ['resume', printed[0]!.split(' ')[2]!, '--yes', '--step', 'look[a]', '--override', 'known']
  expect((await box.json(override)).steps).toEqual({ 'look[a]': 'overridden', 'look[b]': 'failed' })
  expect(await box.run(override)).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('stands at step "look[b]"'),
  })
})

test('nothing before an irreversible step is reopened or undone without a reason, which goes on record', async () => {
  const box = sandbox()
  const promote = step({ id: 'promote', irreversible: true }, log('promote'))
  const text = book('', undoable('fence'), promote, undoable('repoint'), GATE)
  const [held, forced] = [await box.runText(text), await box.runText(text)]
  expect((await box.run(['resume', held.id, '--yes', '--from', 'fence'])).exit).toBe(2)
  box.write('log', '')
  const { summary } = await box.json(['abort', held.id, '--rollback', '--yes'])
  expect(summary.acts.map(({ undo }) => undo)).toEqual(['passed', 'no rollback', 'held'])
  await box.run(['abort', forced.id, '--rollback', '--yes', '--past-irreversible', 'The promotion never took'])
  expect(box.read('log')).toBe('undo-repoint\nundo-repoint\nundo-fence\n')
  expect((await box.run(['report', forced.id])).stdout).toContain('The promotion never took')
})

test('a run whose folder has gone goes on only in one that is named', async () => {
  const box = sandbox()
  box.write('checkout/file', '')
  const { id } = await box.runText(book('', GATE, step('act', log('acted'))), ['--cwd', 'checkout'])
  fs.rmSync(box.path('checkout'), { recursive: true })
  box.write('open', '')
  expect(await box.run(['resume', id, '--yes', '--rerun'])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('--cwd'),
  })
  expect((await box.run(['resume', id, '--yes', '--rerun', '--cwd', '.'])).exit).toBe(0)
  expect(box.read('log')).toBe('acted\n')
})

test('a second file of inputs is laid over the first, and a change that a cell makes is shown and recorded', async () => {
  const box = sandbox()
  box.write('base.yaml', 'NODE: a\nZONE: east')
  box.write('more.env', 'NODE=b')
  const text = book(`${NODE}\n  ZONE: {}`, step('a', log('"$NODE $ZONE"'), sh('ZONE=west')))
  const { id, stderr } = await box.runText(text, ['--inputs', 'base.yaml', '--inputs', 'more.env'])
  expect(box.read('log')).toBe('b east\n')
  for (const shown of [stderr, (await box.run(['report', id])).stdout]) expect(shown).toMatch(/ZONE.*east.*west/)
})
