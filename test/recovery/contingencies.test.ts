import { expect, test } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { World } from '../run/world.ts'
import { book, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { inTerminal, KEY } from '../support/terminal.ts'

const symptom = (title: string, match: string, ...body: string[]) => tag('Trouble', { title, match }, ...body)
const rollback = (...cells: string[]) => tag('Rollback', {}, ...cells)
const loop = (...body: string[]) => tag('Each', { item: 'N', of: 'NODES' }, ...body)
const FIND = step('find', sh(`NODES='["n1", "n2", "n3"]'`))

test('a matching symptom is named; its cells run only on request, and unlock nothing', async () => {
  const box = sandbox()
  const symptoms = [
    symptom('State is locked', 'state l.ck', 'Free it.', sh('FOUND=it'), log('"freed $FOUND"')),
    symptom('Other', 'quota', log('other')),
  ]
  const first = await box.runText(
    book(
      '',
      step('a', sh('printf "the \\033[1mstate\\033[0m lock\\n"; false'), ...symptoms),
      step('b', log('"b ${FOUND-}"')),
    ),
  )
  expect(first.summary.steps[0].symptoms).toEqual(['State is locked'])
  expect(first.stderr).toMatch(/Symptom: State is locked\nFree it\./)
  expect(box.read('log')).toBeUndefined()
  const after = await box.json(['resume', first.id, '--yes', '--trouble', 'state-is-locked'])
  expect(after).toMatchObject({ exit: 0, steps: { a: 'failed', b: 'locked' } })
  await box.run(['resume', first.id, '--yes', '--override', 'freed'])
  expect(box.read('log')).toBe('freed it\nb \n')
})

test('a symptom of the whole runbook comes forward while the cell still runs, and its cell runs beside it', async () => {
  const box = sandbox()
  const text = book(
    '',
    step('a', sh('echo "stu""ck"; until test -f freed; do sleep 0.05; done')),
    symptom('It sticks', '^stuck$', sh('touch freed')),
  )
  box.write('a.mdx', text)
  const person = inTerminal(box, ['run', 'a.mdx', '--yes'])
  await person.answer('Symptom: It sticks', '\x1d')
  await person.answer('Look up a symptom', KEY.down + KEY.down + KEY.enter)
  await person.answer('Which symptom?', KEY.enter)
  await person.answer('Run: touch freed', KEY.down + KEY.enter)
  expect(await person.exit).toBe(0)
})

test('a locked step’s symptom is no way round its gate', async () => {
  const world = new World(book('', step('a', sh('act')), step('b', sh('act'), symptom('T', 'x', sh('fix')))))
  expect(await world.ask('symptom', 'b', { symptom: 't', part: 0 })).toMatch(/locked/)
  expect(await world.ask('rollback', 'b')).toMatch(/no rollback/)
})

test('rollbacks keep each item’s values, even after going back, and are never run unasked', async () => {
  const box = sandbox()
  const visit = step('visit', sh('test "$N" != n3', 'verify'), sh('OLD=was-$N'), rollback(log('"undo $N $OLD"')))
  const { id } = await box.runText(book('', FIND, loop(visit)))
  await box.run(['resume', id, '--from', 'find'])
  expect((await box.run(['abort', id, '--rollback'])).exit).toBe(3)
  expect(box.read('log')).toBeUndefined()
  expect(await box.json(['abort', id, '--rollback', '--yes'])).toMatchObject({
    exit: 0,
    summary: { status: 'aborted' },
  })
  expect(box.read('log')).toBe('undo n2 was-n2\nundo n1 was-n1\n')
  expect((await box.run(['resume', id, '--yes'])).exit).toBe(1)
})

test('a failed rollback stops there and keeps the lock, and the run can then only be aborted', async () => {
  const box = sandbox()
  const steps = [
    step('a', log('a'), rollback(sh('test -f mended'), log('undo-a'))),
    step('b', sh('false'), rollback(log('undo-b'))),
  ]
  const { id } = await box.runText(book('lock: east', ...steps))
  expect((await box.run(['abort', id, '--rollback', '--yes'])).exit).toBe(1)
  expect((await box.run(['run', 'book.mdx', '--yes', '--no-wait'])).exit).toBe(3)
  expect(await box.run(['resume', id, '--yes', '--override', 'x'])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('rolled back'),
  })
  box.write('mended', '')
  expect((await box.run(['abort', id, '--rollback', '--yes'])).exit).toBe(0)
  expect(box.read('log')).toBe('a\nundo-b\nundo-a\n')
})

test('a debt is each item’s own, and aborting, the list and the report all say so', async () => {
  const box = sandbox()
  const { id, summary } = await box.runText(
    book('', FIND, loop(step({ id: 'drain', owes: 'back' }, log('x')), step('back', sh('test "$N" != n2')))),
  )
  expect(summary.owes).toEqual([{ by: 'drain[n2]', step: 'back' }])
  for (const args of [['abort', id], ['runs'], ['report', id]])
    expect((await box.run(args)).stdout).toContain('owes step "back"')
})

test.each([
  [rollback(log('x')), /outside any/],
  [step('b', log('b'), rollback('Only prose.')), /Expected a cell/],
  [step('b', sh('look', 'verify'), rollback(log('x'))), /started an action/],
  [step('b', log('b'), symptom('T', '(', 'x')), /Unterminated group/],
  [step('b', log('b'), symptom('T', 'x', tag('Confirm', {}, 'Sure?'))), /belongs to a step/],
  [step('b', symptom('T', 'x', log('x'))), /found neither/],
  [step({ id: 'b', owes: 'a' }, log('b')), /later step/],
])('a misplaced or idle symptom, rollback or debt is a mistake (%#)', (block, reason) => {
  const { diagnostics } = parseRunbook(book('', step('a', log('a')), block), 'a.mdx')
  expect(
    diagnostics
      .filter(({ severity }) => severity === 'error')
      .map((found) => found.reason)
      .join('\n'),
  ).toMatch(reason)
})
