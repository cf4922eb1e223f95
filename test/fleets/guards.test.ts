import fs from 'node:fs'
import { expect, test } from 'vitest'
import { summarise } from '../../src/report/summary.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { World } from '../run/world.ts'
import { book, fence, log, sh, step, tag } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { DRAIN, each, ENABLE, logged, RESTART, TEN, WINDOW } from './books.ts'
import { inTerminal } from '../support/terminal.ts'

const logging = (id: string, words = id) => tag('Guard', { id }, sh(`echo ${words} >> log`, 'verify'))
const CLOSING = book(
  '',
  WINDOW,
  step('both', sh('echo one >> log; touch closed'), log('two')),
  step('next', log('three')),
)

test('a guard is tried before each action, to the end of its runbook, pass or case', async () => {
  const box = sandbox()
  box.write(
    'part/b.mdx',
    book(
      'inputs:\n  WHO: {}',
      step('first', sh('export MORE=set; echo 4 >> log')),
      logging('own'),
      step('second', log('5')),
    ),
  )
  const cases = tag(
    'Choose',
    { id: 'way', on: 'WHO' },
    tag('Case', { id: 'me' }, logging('case'), step('in', log('3'))),
    tag('Otherwise', {}, logging('other'), step('not', log('no'))),
  )
  const text = book(
    'inputs:\n  WHO: { default: me }\n  L: { type: list, default: [a] }',
    step('above', log('0')),
    logging('top', '"top:$WHO:${MORE-}:${N-}:${STEPGATE_RUNBOOK_DIR##*/}"'),
    step('look', sh('echo look >> log', 'verify')),
    each({}, logging('pass', 'pass:$N'), step('twice', log('1'), log('2'))),
    cases,
    '<Include src="./part/b.mdx" id="b" WHO="inner" />',
    step('end', log('6')),
  )
  expect((await box.runText(text)).exit).toBe(0)
  const [top, later] = ['top:me:::work', 'top:me:set::work']
  expect(box.read('log')!.split('\n').join(' ')).toBe(
    `0 look ${top} pass:a 1 ${top} pass:a 2 ${top} case 3 ${top} 4 ${later} own 5 ${later} 6 `,
  )
})

test('one outside a loop is tried once for a batch, fails all of it, and is never tolerated', async () => {
  const box = sandbox()
  const closing = step('restart', sh('echo "restart $N" >> log; [ "$N" != d ] || touch closed'))
  const { id, steps, exit } = await box.runText(book(TEN, WINDOW, each({ parallel: '1, 3', tolerate: '9' }, closing)))
  expect([exit, logged(box, 'restart'), box.read('tries')]).toEqual([1, 'abcd', 'window\n'.repeat(3)])
  expect(steps).toMatchObject({ 'restart[e]': 'failed', 'restart[g]': 'failed', 'restart[h]': 'locked' })
  const { stdout } = await box.run(['report', id])
  expect(stdout).toContain('3 failed (e, f, g); 3 not started (h, i, j)')
  expect(stdout).toMatch(/\| e, f, g \| failed +\| restart +\| no +\|/)
  fs.rmSync(box.path('closed'))
  expect((await box.json(['resume', id, '--yes', '--step', 'restart[f]', '--recheck'])).summary.standing).toBe('passed')
})

test('after a guard has failed between two actions, a recheck goes on and repeats none', async () => {
  const box = sandbox()
  const { id, summary } = await box.runText(CLOSING)
  expect(summary.choices[0]).toMatchObject({ id: 'recheck', label: 'Try the guard again', repeatsAction: false })
  expect([(await box.json(['resume', id, '--yes', '--recheck'])).exit, box.read('log')]).toEqual([1, 'one\n'])
  fs.rmSync(box.path('closed'))
  expect([(await box.json(['resume', id, '--yes', '--recheck'])).steps.both, box.read('log')]).toEqual([
    'passed',
    'one\ntwo\nthree\n',
  ])
})

test('an override holds for one action, and a guard that is edited away is on record', async () => {
  const box = sandbox()
  const { id } = await box.runText(CLOSING)
  const overridden = await box.json(['resume', id, '--yes', '--override', 'nearly done'])
  expect([overridden.steps, box.read('log')]).toEqual([{ both: 'overridden', next: 'failed' }, 'one\ntwo\n'])
  box.write('book.mdx', CLOSING.replace(WINDOW, ''))
  const { summary } = await box.json(['resume', id, '--yes', '--reload', '--recheck'])
  expect([summary.status, summary.edited]).toEqual([
    'passed',
    expect.arrayContaining([{ step: 'next', how: 'edited' }]),
  ])
})

test('a guard holds back neither an owed step nor a repayment', async () => {
  const box = sandbox()
  const closing = step('restart', sh('touch closed; test "$N" = a'))
  const text = book(
    'inputs:\n  L: { type: list, default: [a, b] }',
    WINDOW,
    each({ parallel: '2', tolerate: '1' }, DRAIN, closing, ENABLE),
  )
  const { id, exit } = await box.runText(text)
  expect([exit, logged(box, 'enable')]).toEqual([3, 'a'])
  expect([(await box.run(['resume', id, '--yes', '--rerun'])).exit, logged(box, 'enable')]).toEqual([0, 'ab'])
})

test('a guard that has passed is tried again after another had to wait', async () => {
  const box = sandbox()
  const quiet = tag(
    'Guard',
    { id: 'quiet' },
    sh('test -e closed || { touch closed; false; }', 'verify within=1m every=10ms'),
  )
  const { messages } = await box.runText(book('', WINDOW, quiet, step('a', log('acted'))))
  expect([messages, box.read('log')]).toEqual([expect.stringContaining('“The window is open” did not pass'), undefined])
})

test('a guard’s cells share values, which the step does not get, and a late input is asked for', async () => {
  const box = sandbox()
  const guard = tag(
    'Guard',
    { id: 'same' },
    sh('echo east', 'verify capture=SEEN'),
    sh('echo "$SEEN"', 'verify'),
    fence('expect exact', '${WANTED}'),
  )
  const { id, messages } = await box.runText(
    book('inputs:\n  WANTED: { ask: later }', guard, step('a', log('"${SEEN-unset}"'))),
  )
  expect(messages).toContain('Waiting for a value for WANTED')
  expect([(await box.run(['resume', id, '--yes', '--input', 'WANTED=east'])).exit, box.read('log')]).toEqual([
    0,
    'unset\n',
  ])
})

test('check tries the guards of the first action, and plan lists them', async () => {
  const box = sandbox()
  box.write('book.mdx', book(TEN, WINDOW, each({}, RESTART)))
  box.write('closed', '')
  expect((await box.json(['check', 'book.mdx'])).steps).toEqual({ window: 'failed' })
  expect((await box.run(['plan', 'book.mdx'])).stdout).toContain(
    'Before each action from here on: The window is open [window]',
  )
})

test('a runner that dies while it tries a guard leaves nothing in doubt', async () => {
  const world = new World(CLOSING)
  await world.ask('run', 'both')
  world.crash()
  expect(summarise(world.state).status).toBe('waiting')
})

test.each([
  ['fence-option', [tag('Guard', { id: 'g' }, sh('true')), ENABLE]],
  ['fence-option', [tag('Guard', { id: 'g' }, sh('true', 'evidence')), ENABLE]],
  ['empty-step', [tag('Guard', { id: 'g' }, 'Look.'), ENABLE]],
  ['misplaced', [step('a', WINDOW, sh('true')), ENABLE]],
  ['misplaced', [tag('Guard', { id: 'g' }, sh('true', 'verify'), '<Confirm>It is.</Confirm>'), ENABLE]],
  ['misplaced', [tag('Guard', { id: 'g' }, sh('true', 'verify'), tag('Rollback', {}, sh('true'))), ENABLE]],
  ['needs-action', [ENABLE, WINDOW]],
  ['needs-action', [each({}, RESTART, WINDOW), ENABLE]],
  ['duplicate-id', [WINDOW, step('window', sh('true'))]],
])('a guard that could not hold is a mistake: %s', (rule, blocks) => {
  expect(parseRunbook(book(TEN, ...blocks), 'book.mdx').diagnostics.map((each) => each.rule)).toContain(rule)
})

const guard = (id: string, ...cells: string[]) => tag('Guard', { id, title: id }, ...cells)
const WAITS = 'verify within=30s every=50ms'
/** It fails once, and meanwhile makes this file. */
const waitingWhile = (file: string) => sh(`test -e waited || { touch waited ${file}; false; }`, WAITS)

test.each([
  ['a cell above it', [guard('both', sh('test ! -e freeze', 'verify'), waitingWhile('freeze'))]],
  [
    'a guard that has waited itself',
    [
      guard('one', sh('test -e once || { touch once; exit 1; }; test ! -e freeze', 'verify within=300ms every=50ms')),
      guard('two', waitingWhile('freeze')),
    ],
  ],
])('after a cell has waited, %s is tried again', async (_, guards) => {
  const box = sandbox()
  const { exit } = await box.runText(book('', ...guards, step('act', sh('echo acted >> log'))))
  expect([exit, box.read('log')]).toEqual([1, undefined])
})

test("an item's guard is tried again after that of another item has waited", async () => {
  const box = sandbox()
  const own = sh(
    'if [ "$N" = a ]; then test ! -e busy; touch tried; else test -e waited || { test -e tried; touch waited busy; false; }; fi',
    'verify within=2s every=300ms',
  )
  const text = book('inputs:\n  L: { type: list, default: [a, b] }', each({ parallel: '2' }, guard('own', own), ENABLE))
  expect([(await box.runText(text)).steps['enable[a]'], box.read('log')]).toEqual(['failed', undefined])
})

test('guards that never hold at once fail the step, and two with stable= come to an end', async () => {
  const box = sandbox()
  const byTurns = (id: string) => guard(id, sh(`test "$(cat turn)" = ${id} || { echo ${id} > turn; false; }`, WAITS))
  const act = step('act', sh('echo acted >> log'))
  const { messages } = await box.runText(book('', byTurns('one'), byTurns('two'), act))
  expect([messages, box.read('log')]).toEqual([expect.stringContaining('never held all at once'), undefined])
  const steady = (id: string) => guard(id, sh('true', 'verify'), sh('true', `${WAITS} stable=100ms`))
  expect([(await box.runText(book('', steady('one'), steady('two'), act))).exit, box.read('log')]).toEqual([
    0,
    'acted\n',
  ])
})

test('the terminal names the guards before it asks whether to start a step', async () => {
  const box = sandbox()
  box.write('a.mdx', book('', WINDOW, step('a', log('acted'))))
  const terminal = inTerminal(box, ['run', 'a.mdx'])
  await expect.poll(() => terminal.text()).toMatch(/Guards before each action: \w/)
  expect(box.read('tries')).toBeUndefined()
})
