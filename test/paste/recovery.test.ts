// Copy and paste recovers as a runner does, because it is the same engine.
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { takeOverRun } from '../../src/paste/open.ts'
import { reopenRun } from '../../src/paste/reopen.ts'
import { summarise } from '../../src/report/summary.ts'
import { fold } from '../../src/run/fold/fold.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox, type Sandbox } from '../support/sandbox.ts'
import { dataOf, startReader, startReaderOf, type Reader } from './reader.ts'

const NODE = 'inputs:\n  NODE: {}'
const undo = (words: string) => tag('Rollback', {}, log(words), log('undone'))
const statuses = ({ run }: Reader) => summarise(run.state).steps.map(({ key, status }) => `${key}=${status}`)

describe('a pasted run', () => {
  test('keeps a failure, and an action that has no receipt yet, across a reload', async () => {
    const reader = await startReader(book(NODE, step('a', sh('false')), step('b', log('$NODE'))), {
      inputs: { NODE: 'x' },
    })
    await reader.next()
    reader.reload()
    expect([reader.run.offered, reader.current!.message]).toEqual([undefined, expect.stringContaining('saw 1')])
    reader.override()
    const text = reader.copy()
    reader.reload()
    expect(reader.ask('inputs', { inputs: { NODE: 'y' } })).toContain('running')
    expect(reader.copy()).toBe(text)
    reader.ask('stop')
    expect([reader.run.offered, reader.current!.phase]).toEqual([undefined, 'unknown'])
  })

  test('owes a step for the values that it went back over', async () => {
    const steps = [step({ id: 'drain', owes: 'back' }, log('drain $NODE')), step('back', log('back $NODE'))]
    const reader = await startReader(book(NODE, ...steps), { inputs: { NODE: 'x' } })
    await reader.next()
    expect(reader.ask('from', { key: 'drain', inputs: { NODE: 'y' } })).toBeUndefined()
    await reader.finish()
    expect(reader.current!.question).toMatchObject({ kind: 'debt', text: expect.stringContaining('NODE=x') })
    reader.ask('rerun')
    await reader.finish()
    expect([reader.box.read('log'), reader.current]).toEqual(['drain x\ndrain y\nback y\nback x\n', undefined])
  })

  test('rolls back with the step’s own values, and not past an irreversible step without a reason', async () => {
    const steps = [
      step('a', sh('made=one'), undo('undo $made')),
      step({ id: 'b', irreversible: true }, sh('made=two')),
      step('c', sh('false')),
    ]
    const reader = await startReader(book('', ...steps))
    for (let cells = 0; cells < 3; cells++) await reader.next()
    expect(reader.ask('from', { key: 'a' })).toContain('irreversible')
    expect(reader.ask('rollback', { key: 'a' })).toContain('irreversible')
    expect(reader.ask('rollback', { key: 'a', pastIrreversible: 'agreed' })).toBeUndefined()
    await reader.next()
    await reader.next()
    expect(reader.ask('rerun')).toContain('rolled back')
    reader.ask('abort')
    expect(reader.box.read('log')).toBe('undo one\nundone\n')
    expect(summarise(reader.run.state)).toMatchObject({
      status: 'aborted',
      acts: [{ step: 'c' }, { step: 'b' }, { undo: 'passed' }],
    })
  })

  test('takes a batch one cell at a time, with every check before any action', async () => {
    const body = step('a', sh('echo "check $N" >> log', 'verify'), log('act $N'))
    const text = book('inputs:\n  ALL: { type: list }', tag('Each', { item: 'N', of: 'ALL', parallel: '2' }, body))
    const reader = await startReader(text, { inputs: { ALL: 'x\ny' } })
    await reader.finish()
    expect(reader.box.read('log')).toBe('check x\ncheck y\nact x\nact y\n')
  })
})

describe('after the runbook is published again', () => {
  const [a, b, c] = [step('a', sh('kept=yes'), log('a')), step('b', log('b')), step('c', log('c $kept'))]
  async function atLastStep() {
    const reader = await startReader(book('', a, b, c))
    for (let cells = 0; cells < 3; cells++) await reader.next()
    return reader
  }

  test('the steps that did not change stay done, with what they left', async () => {
    const reader = await atLastStep()
    reader.reload(dataOf(book('', 'New prose.', a, b.replace('Step b', 'Renamed'), step('c', log('new $kept')))))
    await reader.finish()
    expect(reader.box.read('log')).toBe('a\nb\nnew yes\n')
  })

  test('a step that has changed is open again, and acts only once the reader asks', async () => {
    const reader = await atLastStep()
    reader.reload(dataOf(book('', a, step('b', log('b'), sh('true', 'verify')), c)))
    expect([reader.run.offered, statuses(reader)]).toEqual([undefined, ['a=passed', 'b=failed', 'c=locked']])
    expect(reader.current!.message).toContain('would act again: "b"')
    reader.reload()
    reader.ask('rerun')
    await reader.finish()
    expect(reader.box.read('log')).toBe('a\nb\nb\nc yes\n')
  })

  test('a step whose title is mended stays done, and one that has been copied keeps its text', async () => {
    const text = (word: string) =>
      book(
        '',
        tag('Step', { title: `Add a ${word}` }, log('add')),
        tag('Step', { title: `Fill the ${word}` }, log('fill')),
      )
    const reader = await startReader(text('colum'))
    await reader.next()
    const copied = reader.copy()
    reader.reload(dataOf(text('column')))
    expect([statuses(reader), reader.copy()]).toEqual([['add-a-column=passed', 'fill-the-column=running'], copied])
  })

  test('a mended check of a batch repeats no action, but a mended expect does, since the page keeps no output', async () => {
    const text = (check: string, expected = '${N}') =>
      book(
        'inputs:\n  ALL: { type: list, default: [a, b] }',
        tag(
          'Each',
          { item: 'N', of: 'ALL', parallel: '2' },
          step('act', sh('echo $N | tee -a log'), fence('expect', expected), sh(check, 'verify')),
        ),
      )
    const reader = await startReader(text('test $N = a'))
    for (let cells = 0; cells < 4; cells++) await reader.next()
    const stored = reader.stored
    expect(stored).not.toContain('decidingOutput')
    const other = reopenRun(dataOf(text('true', '${N}...')), JSON.parse(stored))
    expect(other.state.stepRuns.get('act[b]')).toMatchObject({ mustRerun: true })
    reader.reload(dataOf(text('true')))
    expect(reader.ask('recheck')).toBeUndefined()
    await reader.finish()
    expect([reader.box.read('log'), reader.current]).toEqual(['a\nb\n', undefined])
  })
})

async function takenOver(box: Sandbox, text: string, flags: string[]) {
  const { id, exit } = await box.runText(text, flags)
  expect(exit).toBe(3)
  const folder = path.join(box.home, 'runs', id)
  const events = fs
    .readFileSync(path.join(folder, 'journal.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  const data = dataOf(text)
  const run = takeOverRun(data, { state: fold(events), events, folder: path.join(folder, 'files') })
  return startReaderOf(data, box, { env: { HOME: process.env.HOME! } }, run)
}

test('a runner’s action is undone by copy and paste in its own folder, although a link has been repointed', async () => {
  const box = sandbox()
  for (const name of ['one', 'two']) box.write(`${name}/name`, name)
  fs.symlinkSync('one', box.path('current'))
  const acting = step('a', sh('true'), tag('Rollback', {}, sh('cat name > ../log')))
  const reader = await takenOver(box, book('', acting, step('b', '<Confirm>Ready.</Confirm>')), ['--cwd', 'current'])
  await reader.shell.ask('ln -sfn two current')
  expect(reader.ask('rollback', { key: 'a' })).toBeUndefined()
  await reader.next()
  expect(box.read('log')).toBe('one')
})

test('a runner’s run goes on by copy and paste, with its values, functions, folder and files', async () => {
  const first = sh('mkdir sub; cd sub; list=(a "b c"); say() { echo "$@" >> log; }; echo file > "$STEPGATE_RUN_DIR/f"')
  const last = sh('say "$NODE ${list[1]} $(cat "$STEPGATE_RUN_DIR/f")"')
  const text = book(`lock: one\n${NODE}`, step('a', first), step('b', '<Confirm>Ready.</Confirm>', last))
  const box = sandbox()
  const reader = await takenOver(box, text, ['--input', 'NODE=x'])
  expect(statuses(reader)).toEqual(['a=passed', 'b=waiting'])
  reader.ask('attest', { part: 0 })
  await reader.finish()
  expect(box.read('sub/log')).toBe('x b c file\n')
})
