// Checks and conditions that a small slip would turn into a pass, or into a skip.
import { expect, test } from 'vitest'
import { evaluate } from '../../src/plan/condition.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { book, sh, step } from '../support/runbook.ts'
import { verdictOf } from './verdict-of.ts'

const [READY, OTHER] = ['{"c":[{"type":"Ready","status":"True"}]}', '{"c":[{"type":"Scheduled","status":"False"}]}']
const DISK = 'Filesystem     Use%\n/dev/sda1       40%\n'

test.each([
  [
    'cel',
    'json.all(p, p.c.filter(c, c.type == "Ready").all(c, c.status == "True"))',
    `[${READY}]`,
    `[${READY},${OTHER}]`,
  ],
  ['cel', 'json.all(d, size(d.old) == size(d.new) && d.new.all(l, l == "a"))', '[{"old":[],"new":[]}]', '[]'],
  ['cel', 'json.a == json.b', '{"a":1,"b":1}', '{"a":null,"b":null}'],
  ['cel', 'size(rows) <= 1', 'NAME    STATUS\nold-2   Running\n', 'old-1   Terminating\nold-2   Running\n'],
  ['table', 'Use%: number < 80', DISK, `Use% Mounted on\n 99% /var\n${DISK}`],
  ['absent', 'Error|CrashLoopBackOff', 'web-1 Running', 'web-1 CrashLoopBackOff'],
] as const)('expect %s with %s tells good output from bad', (mode, body, good, bad) => {
  expect([good, bad].map((output) => verdictOf(mode, body, output).ok)).toEqual([true, false])
})

test.each([
  ['v1.30.0', '1.30.0'],
  ['3.0', '3'],
  ['Production', 'production'],
  ['primary\r', 'primary'],
])('a condition on %j against %j is not judged', (value, text) => {
  const judge = (against: string) => evaluate({ test: 'equals', name: 'V', text: against }, () => value)
  expect(() => judge(text)).toThrow('nearly')
  expect([judge(value), judge('other')]).toEqual([true, false])
})

test('a condition in CEL cannot compare a choice with what is none of its options', () => {
  const text = book(
    'inputs:\n  C: { options: [small, large] }',
    step({ id: 'a', when: "cel: vars.C == 'lrage'" }, sh('true')),
  )
  expect(parseRunbook(text, 'a.mdx').diagnostics).toMatchObject([{ rule: 'condition', severity: 'error' }])
})
