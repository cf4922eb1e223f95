import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { fold } from '../../src/run/fold/fold.ts'
import { edited } from '../support/edited.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const check = (code: string) => sh(code, 'verify')
const titled = (title: string, ...parts: string[]) => tag('Step', { title }, ...parts)
const GATE = step('gate', check('test -f ready'))

test('a failed step whose title and check are mended is rechecked, and its hint names its action', async () => {
  const text = (title: string, code: string) => book('', titled(title, log('acted'), check(code)))
  const { box, reload } = await edited(text('Add the colum', 'false'), text('Alter the table', 'true'))
  expect((await reload()).stderr).toContain('repeats the action “echo acted >> log”')
  const { exit, summary } = await reload('--recheck')
  expect([exit, box.read('log'), summary.edited]).toEqual([0, 'acted\n', [{ step: 'alter-the-table', how: 'edited' }]])
  expect((await box.run(['report', 'last'])).stdout).toContain('in which step')
})

test('a reloaded event that names no renamed step folds as it always has', async () => {
  const text = (title: string) => book('', titled(title, log('acted'), check('false')))
  const { box, reload } = await edited(text('Colum'), text('Column'))
  const { id } = await reload()
  const lines = fs
    .readFileSync(path.join(box.home, 'runs', id, 'journal.jsonl'), 'utf8')
    .trim()
    .split('\n')
  const events = lines.map((line) => JSON.parse(line))
  const { stepRuns, acts } = fold(events.map((event) => ({ ...event, renamed: undefined })))
  expect([stepRuns.get('column')?.phase, acts[0]?.isReplaced]).toEqual(['idle', true])
})

test('renamed steps in a loop keep their passes, debts and rollbacks', async () => {
  const text = (word: string) =>
    book(
      'inputs:\n  ALL: { type: list, default: [a, b] }',
      tag(
        'Each',
        { item: 'N', of: 'ALL' },
        tag(
          'Step',
          { title: `Drain the ${word}`, owes: `free-the-${word}` },
          log('drain $N'),
          tag('Rollback', {}, log('undo $N')),
        ),
        step('gate', check('test $N = a')),
        titled(`Free the ${word}`, log('free $N')),
      ),
    )
  const { box, reload } = await edited(text('nod'), text('node'))
  const { summary, steps } = await reload()
  expect(summary.owes).toMatchObject([{ by: 'drain-the-node[b]', step: 'free-the-node' }])
  expect(steps).toMatchObject({ 'drain-the-node[a]': 'passed', 'drain-the-node[b]': 'passed' })
  expect((await box.run(['abort', 'last', '--rollback', '--yes'])).exit).toBe(0)
  expect(box.read('log')).toBe('drain a\nfree a\ndrain b\nundo b\nundo a\n')
})

test('a renamed step keeps its baseline, and --from takes its new id', async () => {
  const text = (title: string) =>
    book('', titled(title, sh('wc -l < log', 'verify keep capture=BEFORE')), step('add', log('$BEFORE')), GATE)
  const box = sandbox()
  box.write('log', '')
  await box.runText(text('Cont'))
  box.write('book.mdx', text('Count'))
  await box.run(['resume', 'last', '--yes', '--reload', '--from', 'count'])
  expect(box.read('log')).toBe('0\n0\n')
})

test('a renamed step stays irreversible, and a change to it after it settled is still refused', async () => {
  const text = (title: string, word: string) => book('', tag('Step', { title, irreversible: true }, log(word)), GATE)
  const { box, reload } = await edited(text('Promot it', 'one'), text('Promote it', 'two'))
  expect(await reload()).toMatchObject({ exit: 2, stderr: expect.stringContaining('--from promot-it') })
  box.write('book.mdx', book('', titled('Promote it', log('one')), GATE))
  expect((await reload()).stderr).toContain('keep it irreversible')
})

test('a mended heading of plain Markdown repeats nothing', async () => {
  const text = (heading: string) => `# Page\n\n## ${heading}\n\n${log('one')}\n\n${fence('sh', 'test -f ready')}\n`
  const box = sandbox()
  box.write('page.md', text('Instal'))
  await box.run(['run', 'page.md', '--yes'])
  box.write('page.md', text('Install'))
  box.write('ready', '')
  expect([(await box.run(['resume', 'last', '--yes', '--reload', '--rerun'])).exit, box.read('log')]).toEqual([
    0,
    'one\n',
  ])
})

test('the hint names an action that has run under an id that has gone', async () => {
  const text = (id: string) => book('', step(id, log('acted'), check('false')))
  const { reload } = await edited(text('one'), text('two'))
  expect((await reload()).stderr).toContain('repeats the action')
})
