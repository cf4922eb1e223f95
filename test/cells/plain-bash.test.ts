// Generated cells, run by Stepgate and by plain bash, agree on their status, their output and the values that they leave.
import path from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { book, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { runsOf, SCALED } from '../support/seed.ts'
import { hasTool, toolPath } from '../support/tools.ts'
import { cells, inherited, inPlainBash } from './generated.ts'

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

const TRAPS_IN_TRAPS: [string][] = [
  ['trap false EXIT\ntrap exit ERR\ntrue'],
  ["set +e\ntrap 'exit 7' ERR\ntrap false EXIT\nexit 0"],
  [`trap 'trap "true; exit" EXIT' ERR\nfalse`],
  ["\\trap 'echo cleanup; exit' EXIT\nfalse"],
  ["trap 'builtin exit ${NONE-}' EXIT\nfalse"],
]

describe.for([
  ['the system’s bash', undefined],
  ['the oldest bash that is accepted', 'bash-old'],
] as const)('in %s', ([, tool]) => {
  const pathOf = () => [...(tool ? [path.dirname(toolPath(tool))] : []), process.env.PATH].join(':')

  test.skipIf(tool && !hasTool(tool))('a cell ends as it does in plain bash', SCALED, async () => {
    const [box, PATH] = [sandbox(), pathOf()]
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
        const plain = inPlainBash(code, box.work, PATH)
        const assigned = [...box.read('assigned')!.matchAll(/^0 (\w) (\d)$/gm)].map(([, ...pair]) => pair)
        const { status, output, changes } = await lane.execute('sh', {
          code,
          file: '',
          jobsFile: box.path('jobs'),
          snapshot: { variables: new Map(), functions: new Map(), cwd: box.work },
          reading: 'apart',
          mayHoldSecret: false,
          withholdsStdout: false,
          show: () => undefined,
          onStart: () => undefined,
          onSecret: () => undefined,
        }).outcome

        statuses.add(status)
        expect({ status, stdout: output!.stdout }).toEqual(plain)
        // As the manual says, a cell that leaves its shell in one of these ways passes nothing on, and has a note of it.
        const mayLeave = /exec (true|false)/.test(code) || (code.includes('builtin exit') && code.includes('trap'))
        if (status !== 0 || (!changes && mayLeave)) return
        const left = [...changes!.variables].filter(([name]) => /^[AB]$/.test(name))
        expect(Object.fromEntries(left.map(([name, variable]) => [name, variable?.value]))).toEqual(
          Object.fromEntries(assigned),
        )
      }),
      { ...runsOf(400), examples: [...TRAPS_AND_SUBSHELLS, ...BARE_EXITS, ...TRAPS_IN_TRAPS] },
    )
    expect([...statuses]).toEqual(expect.arrayContaining([0, 1, 3, 4]))
  })

  test.skipIf(tool && !hasTool(tool))('neither secrets nor inherited settings change how it ends', SCALED, async () => {
    const front = 'inputs:\n  TOKEN: { secret: true }\nsecrets: [KEY]'
    const setsSecret = fc.constantFrom('', 'KEY=made-up-$RANDOM; ', 'eval "$(echo :)"; ')
    const runbooks = fc.array(fc.tuple(setsSecret, cells), { minLength: 25, maxLength: 25 })
    await fc.assert(
      fc.asyncProperty(runbooks, inherited, async (generated, env) => {
        const [box, PATH] = [sandbox(), pathOf()]
        const codes = [...generated.map((pieces) => pieces.join('')), ...TRAPS_IN_TRAPS.flat()]
        const plain = codes.map((code) => inPlainBash(code, box.work, PATH))
        const steps = codes.map((code, at) =>
          step(`s${at}`, sh(`exec >out-${at}; ${code}`, `exit=${plain[at]!.status}`)),
        )
        const result = await box.runText(book(front, ...steps), [], { ...env, PATH, TOKEN: 'made-up-token' })
        expect(result, result.stderr.slice(-1500)).toMatchObject({ exit: 0 })
        expect(codes.map((_, at) => box.read(`out-${at}`))).toEqual(plain.map(({ stdout }) => stdout))
      }),
      { ...runsOf(4), endOnFailure: true },
    )
  })
})
