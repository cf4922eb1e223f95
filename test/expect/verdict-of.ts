import { judge } from '../../src/expect/judge.ts'
import type { Expectation, ExpectMode } from '../../src/plan/plan.ts'

const VALUES: Record<string, string> = { DOTS: 'a...', ONE: '1.2', TWO: 'a\nb', QUOTE: 'a", "b": "c', NONE: '' }

export function verdictOf(
  mode: ExpectMode,
  body: string,
  stdout: string,
  more: Partial<Expectation> = {},
  values = VALUES,
) {
  const place = { file: 'a.mdx', line: 1, column: 1 }
  const expectation: Expectation = { mode, body, stream: 'stdout', allowEmpty: false, place, ...more }
  return judge(expectation, { stdout, stderr: 'warning\n', both: `${stdout}warning\n` }, (name) => values[name])
}
