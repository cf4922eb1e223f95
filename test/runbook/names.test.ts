import { expect, test } from 'vitest'
import { namesInCode } from '../../src/plan/names.ts'

test.each(['mkdir -p x', 'x --p=1', 'x --no-p', 'x "${a}" -p "${b}"', '[ -p x ]', 'x -p $((1 + 2))', 'x \\\n-p'])(
  'an option is no variable: %s',
  (code) => expect(namesInCode(code)).not.toContain('p'),
)

test.each([
  ...['x -p$p', 'x --of=$p', 'x -e p', 'x -"$p"', 'echo $(( (a * (b + c)) -p ))', '(( a\n --p ))', 'let a=1 -p'],
  ...['echo "${s: -p}"', 'echo "${s:${a}: -p}"', 'a[1 -p]=x', 'echo $[1 -p]', 'declare -i a="1 -p"'],
])('a variable beside an option, or after a minus, is one: %s', (code) => expect(namesInCode(code)).toContain('p'))
