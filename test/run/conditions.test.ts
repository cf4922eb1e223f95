import { expect, test } from 'vitest'
import { judgeCel } from '../../server/system/time-limit.ts'
import { evaluate } from '../../src/plan/condition.ts'

const VALUES: Record<string, string> = { A: 'x', N: '10', NONE: '', SLOW: `${'a'.repeat(46)}!`, TOKEN: 'hunter2' }
const holds = (expression: string) =>
  evaluate({ test: 'cel', expression, names: Object.keys(VALUES) }, (name) => VALUES[name], {
    judgeCel,
    isSecret: (text) => expression.includes('TOKEN') && text === 'hunter2',
  })

test('a condition in CEL holds, or does not', () => {
  expect(["vars.A == 'x' && int(vars.N) > 2", 'int(vars.N) < 9'].map(holds)).toEqual([true, false])
})

test.each([
  ['int(vars.A) > 2 || true', '"x" is not a number'],
  ['vars.OTHER == "x"', 'OTHER is not set'],
  ['fromLines(vars.NONE).exists(item, true)', 'is empty'],
  ['vars.SLOW.matches("^(a+)+$")', 'takes too long'],
  ['int(vars.TOKEN.upperAscii()) > 2', /^(?!.*hunter2).*reads a secret/i],
])('%s cannot be judged', (expression, reason) => expect(() => holds(expression)).toThrow(reason))
