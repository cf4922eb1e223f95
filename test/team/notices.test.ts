import { expect, test } from 'vitest'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { hasTool } from '../support/tools.ts'
import { webhook } from '../support/webhook.ts'

const STEPGATE_NOTIFY = 'cat >> told'
const toldIn = (box: ReturnType<typeof sandbox>) =>
  (box.read('told') ?? '').split('\n').flatMap((line) => (line ? JSON.parse(line) : []))

test('each turn of a run is told once, masked, and a question that a flag answers is not', async () => {
  const box = sandbox()
  Object.assign(box.env, { STEPGATE_NOTIFY, TOKEN: 'capst4n' })
  const confirmed = (id: string) => step(id, tag('Confirm', {}, 'So?'))
  const text = book(
    'inputs:\n  TOKEN: { secret: true }',
    confirmed('a'),
    confirmed('b'),
    step('c', sh('echo "$TOKEN"'), '```expect\nno\n```'),
  )
  const { id } = await box.runText(text, ['--confirm', 'a'])
  for (const flags of [[], ['--confirm', 'b'], [], ['--rerun']]) await box.run(['resume', id, '--yes', ...flags])
  await box.run(['note', id, 'Giving up.'])
  await box.run(['abort', id])
  expect(toldIn(box).map(({ event, step }) => `${event} ${step}`)).toEqual([
    'started null',
    'waiting b',
    'failed c',
    'failed c',
    'aborted c',
  ])
  expect(toldIn(box)[1]).toMatchObject({ run: id, title: 'Test', message: expect.stringContaining('So?') })
  expect(box.read('told')).not.toContain('capst4n')
})

test('a silent cell is told while it runs, and a note reaches its runner, which masks it', async () => {
  const box = sandbox()
  box.write('book.mdx', book('inputs:\n  TOKEN: { secret: true }', step('a', sh('mkfifo gate; read -r < gate'))))
  const run = box.start(['run', 'book.mdx', '--yes'], { STEPGATE_NOTIFY, STEPGATE_HANG_SECONDS: '1', TOKEN: 'capst4n' })
  await expect.poll(() => toldIn(box).at(-1)).toMatchObject({ event: 'stalled', step: 'a' })
  await box.run(['note', 'last', 'It', 'is capst4n'])
  box.write('gate', '\n')
  expect((await run.done).stdout).toContain('It is [secret]')
  expect(toldIn(box).map(({ event }) => event)).toEqual(['started', 'stalled', 'passed'])
})

test.each([
  ['exit 9', 'failed with exit code 9'],
  ['sleep 600 | cat', 'did not end within'],
])('the notifier %j stops nothing, leaves nothing, and is on record', async (command, why) => {
  const box = sandbox()
  const { exit, id, stderr } = await box.runText(book('', step('a', log('a'))), [], { STEPGATE_NOTIFY: command })
  expect([exit, stderr]).toEqual([0, expect.stringContaining(why)])
  expect((await box.run(['report', id])).stdout).toContain('The run is not affected')
  await expect.poll(() => box.processes()).toEqual([])
})

test.skipIf(!hasTool('jq') || !hasTool('curl'))('the manual’s webhook posts a line for each notice', async () => {
  const { posts, env } = await webhook()
  const { id } = await sandbox().runText(book('', step('a', log('a'))), [], env)
  expect(posts).toEqual([expect.stringContaining('Test: started'), expect.stringContaining(id)])
})

test('a note after the end is named and timed, and does not lengthen the run', async () => {
  const box = sandbox()
  const { id, summary } = await box.runText(book('', step('a', log('a'))))
  expect((await box.run(['note', id, ' '])).exit).toBe(2)
  await box.run(['note', id, 'All | well'])
  const report = JSON.parse((await box.run(['report', id, '--format', 'json'])).stdout)
  expect(report).toMatchObject({
    status: 'passed',
    updated: summary.updated,
    notes: [{ text: 'All | well', by: summary.by }],
  })
  expect(report.notes[0].at > summary.updated).toBe(true)
})

test('each failure of a batch and of a rollback is told once, and taking a new text is no failure', async () => {
  const box = sandbox()
  Object.assign(box.env, { STEPGATE_NOTIFY })
  const work = (title: string) => step({ id: 'work', title }, sh('false'), tag('Rollback', {}, sh('exit 7')))
  const textOf = (title: string) =>
    book(
      'inputs:\n  L: { type: list, default: [a, b] }',
      tag('Each', { item: 'N', of: 'L', parallel: '2' }, work(title)),
    )
  const failures = () => toldIn(box).flatMap(({ event, step }) => (event === 'failed' ? step : []))
  const { id } = await box.runText(textOf('Wrok'))
  expect.soft(failures().sort()).toEqual(['work[a]', 'work[b]'])
  box.write('told', '')
  box.write('book.mdx', textOf('Work'))
  expect((await box.run(['resume', id, '--yes', '--reload'])).stdout).toContain('follows the new text')
  expect.soft(failures()).toEqual([])
  box.write('told', '')
  await box.run(['abort', id, '--rollback', '--yes'])
  expect
    .soft(toldIn(box))
    .toMatchObject([{ event: 'failed', message: expect.stringMatching(/rollback of "Work".* 7/) }])
})
