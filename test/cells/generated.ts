// Generates cells that end in every way that bash has, and says what plain bash makes of them.
import { spawnSync } from 'node:child_process'
import * as fc from 'fast-check'
import { quote } from '../../src/shell/quote.ts'

const SIMPLE = [
  ...['true', 'false', '(exit 3)', '[[ a == b ]]', '((0))', 'false | true', '! true', 'x=$(false)'],
  ...[
    'echo word',
    'echo "last $?"',
    'set +e',
    'set -e',
    'set -E',
    'trap - EXIT',
    'echo exec',
    'echo "in ${FUNCNAME-none}"',
  ],
]
const LEAVING = [
  'exit',
  'exit',
  'exit 0',
  'exit 4',
  'exit $?',
  'builtin exit',
  'builtin exit ${NONE-}',
  'exec true',
  'exec false',
]
/** Each assignment writes down how deep in subshells it was, which tells what plain bash is left with. */
const setup = fc
  .tuple(fc.constantFrom('A', 'B'), fc.nat(9))
  .map(([name, value]) => `{ ${name}=${value}; echo "$BASH_SUBSHELL ${name} ${value}" >> assigned; }`)

function bodyOf(depth: number, isInTrap: boolean): fc.Arbitrary<string> {
  const leaves = [fc.constantFrom(...SIMPLE), fc.constantFrom(...SIMPLE), fc.constantFrom(...LEAVING)]
  const statements = [...leaves, ...(isInTrap ? [] : [setup]), ...(depth ? compounds(depth, isInTrap) : [])]
  return fc.array(fc.oneof(...statements), { minLength: 1, maxLength: 3 }).map((lines) => lines.join('\n'))
}

function compounds(depth: number, isInTrap: boolean) {
  const [inner, trapped] = [bodyOf(depth - 1, isInTrap), bodyOf(depth - 1, true)]
  const wrappers: ((body: string) => string)[] = [
    (body) => `(\n${body}\n)`,
    (body) => `f${depth}() {\n${body}\n}\nf${depth}`,
    (body) => `if\n${body}\nthen echo then; fi`,
    (body) => `{\n${body}\n} || echo rescued`,
    (body) => `for i in 1 2; do\n${body}\ndone`,
    (body) => `x=$(\n${body}\n)`,
  ]
  const traps: ((body: string) => string)[] = [
    (body) => `trap ${quote(body)} EXIT`,
    (body) => `cleanup${depth}() {\n${body}\n}\ntrap cleanup${depth} EXIT`,
    (body) => `trap ${quote(body)} ERR`,
    (body) => `\\trap ${quote(body)} EXIT`,
    (body) => `"trap" ${quote(body)} ERR`,
    (body) => `t=trap; $t ${quote(body)} EXIT`,
    (body) => `eval ${quote(`trap ${quote(body)} EXIT`)}`,
    (body) => `trap ${quote(body)} USR1\nkill -USR1 $BASHPID`,
    (body) =>
      `g${depth}() { trap ${quote(`trap - RETURN\n${body}`)} RETURN; h() { echo inner; }; h; echo outer; }\ng${depth}`,
  ]
  const wrapped = (all: typeof wrappers, body: fc.Arbitrary<string>) =>
    fc.tuple(fc.constantFrom(...all), body).map(([wrap, text]) => wrap(text))
  return [wrapped(wrappers, inner), wrapped(traps, trapped)]
}

/** Under `set -E`, a subshell that fails in an ERR trap can run that trap again, and so bash itself forks without end. */
const mayNeverEnd = (code: string) => code.includes('set -E') && /trap.*(\$\(|\(\n).* ERR/s.test(code)

export const cells = fc
  .array(bodyOf(2, false), { minLength: 1, maxLength: 2 })
  .map((bodies) => bodies.join('\n'))
  .filter((code) => !mayNeverEnd(code))

/** Settings of an operator's or a host's shell, none of which may change how a cell ends. */
export const INHERITED = {
  TMOUT: '1',
  IFS: 'a:',
  CDPATH: '/',
  SHELLOPTS: 'noclobber:nounset:errexit:noglob',
  BASHOPTS: 'nocasematch:failglob',
  BASH_ENV: '/dev/stdin/none',
  POSIXLY_CORRECT: 'y',
  FUNCNEST: '1',
  LC_ALL: 'C.UTF-8',
  LANG: 'tr_TR.ISO-8859-9',
}
export const inherited = fc.subarray(Object.entries(INHERITED)).map((entries) => Object.fromEntries(entries))

export function inPlainBash(code: string, cwd: string, PATH = process.env.PATH) {
  const flags = ['--norc', '-euo', 'pipefail', '-O', 'inherit_errexit']
  const { status, stdout } = spawnSync('bash', [...flags, '-c', code], { cwd, env: { PATH }, encoding: 'utf8' })
  return { status, stdout }
}
