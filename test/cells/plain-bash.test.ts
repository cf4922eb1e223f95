// Generated cells, run by Stepgate and by plain bash, agree on their status, their output and the values that they leave.
import { spawnSync } from 'node:child_process'
import path from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { quote } from '../../src/shell/quote.ts'
import { sandbox } from '../support/sandbox.ts'
import { runsOf, SCALED } from '../support/seed.ts'
import { hasTool, toolPath } from '../support/tools.ts'

const SIMPLE = [
  ...['true', 'false', '(exit 3)', '[[ a == b ]]', '((0))', 'false | true', '! true', 'x=$(false)'],
  ...['echo word', 'echo "last $?"', 'set +e', 'set -e', 'trap - EXIT'],
]
const LEAVING = ['exit', 'exit', 'exit 0', 'exit 4', 'exit $?', 'builtin exit', 'exec true', 'exec false']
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
  ]
  const wrapped = (all: typeof wrappers, body: fc.Arbitrary<string>) =>
    fc.tuple(fc.constantFrom(...all), body).map(([wrap, text]) => wrap(text))
  return [wrapped(wrappers, inner), ...(isInTrap ? [] : [wrapped(traps, trapped)])]
}

/** A subshell that follows `trap` is shown that trap, and must not run it. */
const TRAPS_AND_SUBSHELLS = ['echo done', 'echo done; (true; true)', '(true; true); echo done'].flatMap((trap) =>
  ['(true)', '(exit 3)', '(echo a trap here; true)', '( (true; true); true )', '(trap "echo own" EXIT; false)'].map(
    (subshell): [string] => [`trap '${trap}' EXIT\n${subshell}\necho end`],
  ),
)

/** A bare exit in an EXIT trap keeps the failure, however soon after `trap` it comes. */
const BARE_EXITS = ['exit', 'builtin exit', 'command exit 2>/dev/null'].flatMap((exit) =>
  ['false', '(exit 3)', '(exit 3) || (exit 4)', '(exit 3) || true; false', '{ true; } <missing; false'].flatMap(
    (failure): [string][] => {
      const code = `trap 'true; ${exit}' EXIT\n${failure}`
      return [[code], [`(\n${code}\n)`]]
    },
  ),
)

const ERR_TRAP_IN_EXIT_TRAP: [string] = [`trap false EXIT\ntrap exit ERR\ntrue`]

/** The format's reference names this difference: `exit` is a function, in which bash 5 runs no ERR trap. */
const exitsWithBothTraps = (code: string) =>
  [/ ERR\b/, /trap [^-][^]* EXIT\b/, /(^|')(builtin )?exit\b/m].every((part) => part.test(code))

/** The guide to secrets names this difference in old versions of bash, which may fail a cell but never passes one. */
const hasBareExitAndExitTrap = (code: string) => /exit($|')/m.test(code) && /trap [^-][^]* EXIT\b/.test(code)

const cells = fc.array(bodyOf(2, false), { minLength: 1, maxLength: 2 }).map((bodies) => bodies.join('\n'))

describe.for([
  ['the system’s bash', undefined],
  ['the oldest bash that is accepted', 'bash-old'],
] as const)('in %s', ([, tool]) => {
  test.skipIf(tool && !hasTool(tool)).for([
    ['without', []],
    ['with', ['KEY']],
  ])('a cell %s secrets to watch ends as it does in plain bash', SCALED, async ([, watched]) => {
    const box = sandbox()
    const PATH = [...(tool ? [path.dirname(toolPath(tool))] : []), process.env.PATH].join(':')
    // The bash is looked for once in a process.
    vi.resetModules()
    vi.stubEnv('PATH', PATH)
    const { Lane } = await import('../../server/cells/lane.ts')
    const lane = new Lane(box.root, { ...box.env, PATH }, { cols: 80, rows: 24 })
    onTestFinished(() => void (lane.close(), vi.unstubAllEnvs()))
    const statuses = new Set<number>()

    await fc.assert(
      fc.asyncProperty(cells, async (code) => {
        box.write('assigned', '')
        const flags = ['--norc', '-euo', 'pipefail', '-O', 'inherit_errexit']
        const inPlainBash = (script: string) => {
          const { status, stdout } = spawnSync('bash', [...flags, '-c', script], {
            cwd: box.work,
            env: { PATH },
            encoding: 'utf8',
          })
          return { status, stdout }
        }
        const allowed = [inPlainBash(code)]
        const assigned = [...box.read('assigned')!.matchAll(/^0 (\w) (\d)$/gm)].map(([, ...pair]) => pair)
        const { status, output, changes } = await lane.execute('sh', {
          code,
          file: '',
          snapshot: { variables: new Map(), functions: new Map(), cwd: box.work },
          watched: watched as string[],
          reading: 'apart',
          isDiscreet: false,
          withholdsStdout: false,
          show: () => undefined,
          onSecret: () => undefined,
        }).outcome

        statuses.add(status)
        if (exitsWithBothTraps(code)) allowed.push(inPlainBash(`exit() { builtin exit "$@"; }\n${code}`))
        if (tool && watched.length && hasBareExitAndExitTrap(code)) {
          if (status !== 0) return
          // A subshell may have failed in this way without failing the cell.
          if (allowed[0]!.status === 0) allowed.push(inPlainBash(`set -T; trap : DEBUG\n${code}`))
        }
        expect(allowed).toContainEqual({ status, stdout: output!.stdout })
        if (status !== 0 || (!changes && /exec|builtin exit|trap/.test(code))) return
        const left = [...changes!.variables].filter(([name]) => name !== 'x' && name !== 'i')
        expect(Object.fromEntries(left.map(([name, variable]) => [name, variable?.value]))).toEqual(
          Object.fromEntries(assigned),
        )
      }),
      { ...runsOf(200), examples: [...TRAPS_AND_SUBSHELLS, ...BARE_EXITS, ERR_TRAP_IN_EXIT_TRAP] },
    )
    expect([...statuses]).toEqual(expect.arrayContaining([0, 1, 3, 4]))
  })
})
