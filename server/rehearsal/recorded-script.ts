// Makes a rehearsal file from the calls of a run that has come to its end.
import os from 'node:os'
import path from 'node:path'
import { Document } from 'yaml'
import { leaveOpen } from '../../src/expect/volatile.ts'
import { mayReadNow } from '../../src/plan/condition.ts'
import { cellsOf, planNodesIn } from '../../src/plan/plan.ts'
import { stepRunsOf } from '../../src/run/progress/status.ts'
import type { ProgramCall } from '../../src/run/state/events.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { filesFolder } from '../store/home.ts'
import { actionName } from './progress.ts'
import type { Row } from './script.ts'
import { FILTERS } from './tools.ts'
import { wayOf } from './way.ts'

/** This takes the place of every secret, in the inputs and in the answers alike. */
const NO_SECRET = 'not-the-secret'

type Call = ProgramCall & { since?: string }

/** @param callsOf Gives the masked calls of an attempt. */
export function recordedScript(state: RunState, callsOf: (attempt: number) => ProgramCall[]): string {
  const { plan, recording, source } = state.created
  // Attempts that failed, or that the run went back over, are no part of the way through.
  const attempts = stepRunsOf(state)
    .flatMap(({ parts }) => parts.flatMap(({ attempt = 0 }) => state.attempts[attempt - 1] ?? []))
    .sort((a, b) => a.id - b.id)
  let since: string | undefined
  const calls: Call[] = [...(recording?.calls ?? [])]
  for (const { id, key, step, part, cell } of attempts) {
    if (!cell.verify) since = actionName(key, step, part)
    calls.push(...callsOf(id).map((call) => ({ ...call, since })))
  }
  const folders = [filesFolder(state.created.run), path.dirname(source.path), state.cwd, os.homedir()].filter(
    (each) => each !== '/',
  )
  const argsOf = ({ args }: Call): string => {
    const line = folders.reduce((text, folder) => text.replaceAll(folder, '...'), args.join(' '))
    return line.replace(/^\s+|\s+$|\[secret\]|\/[^\s=]*\/tmp\.\w+/g, '...')
  }
  const programs = (recording?.programs ?? []).map((name) => [
    name,
    rowsOf(
      calls.filter(({ program }) => program === name),
      argsOf,
    ),
  ])
  const inputs = [...state.inputs].map(([name, value]) => [
    name,
    value?.replaceAll(state.cwd === '/' ? '\0' : state.cwd, () => '${WORK}') ?? NO_SECRET,
  ])
  const codes = cellsOf(plan)
    .map(({ code }) => code)
    .join('\n')
  const tools = FILTERS.filter(
    (name) => new RegExp(`\\b${name}\\b`).test(codes) || plan.requires.some(({ program }) => program === name),
  )

  // The recorded answers do not grow older, so neither may the clock that they are checked against.
  const timed = attempts.findLast(({ cell }) =>
    cell.expectations.some(({ mode, body }) => mode === 'cel' && mayReadNow(body)),
  )
  const isAsked = planNodesIn(plan.body).some(({ when }) => when?.test === 'cel' && mayReadNow(when.expression))
  const now = timed?.endedAt ?? (isAsked ? state.created.at : undefined)

  const way = wayOf(state)
  const document = new Document(
    {
      now: now === undefined ? undefined : new Date(now).toISOString(),
      inputs: inputs.length ? Object.fromEntries(inputs) : undefined,
      ...way,
      unresolved: way.unresolved && 'true',
      tools: tools.length ? tools : undefined,
      programs: Object.fromEntries(programs),
    },
    { aliasDuplicateObjects: false, schema: 'failsafe' },
  )
  document.commentBefore = ' Recorded from a real run. Known secrets are masked, but read it before you commit it.'
  return document.toString({ lineWidth: 0 })
}

function rowsOf(calls: Call[], argsOf: (call: Call) => string): Row[] {
  const textOf = (output: string): string | undefined =>
    output
      .replaceAll('[secret]', NO_SECRET)
      .replaceAll('\0', '')
      .replace(/^([^\n]*)\n$/, '$1') || undefined
  const exact = [...Map.groupBy(calls, argsOf)]
  // A time or a temporary name that no program has printed will be another in the rehearsal.
  const printed = calls.map(({ stdout }) => stdout).join('\n')
  return exact.flatMap(([line, same]) => {
    const args = line.replace(/\S+/g, (word) =>
      printed.includes(word) || /\d\.\d/.test(word) ? word : leaveOpen(word),
    )
    const periods: Row[][] = []
    let last: string | undefined
    for (const [since, own] of Map.groupBy(same, (call) => call.since)) {
      const rows: Row[] = []
      for (const { stdout, stderr, exit } of own) {
        const answer = { stdout: textOf(stdout), stderr: textOf(stderr), exit: exit ? String(exit) : undefined }
        const isRepeat = JSON.stringify(answer) === last
        const previous = rows.at(-1)
        if (isRepeat && previous) previous.times = String(Number(previous.times) + 1)
        else rows.push({ args, since: periods.length ? since : undefined, times: '1', ...answer })
        if (
          isRepeat &&
          !previous &&
          own.every((call) => call.stdout === stdout && call.stderr === stderr && call.exit === exit)
        )
          rows.pop()
        last = JSON.stringify(answer)
      }
      // The last answer stands until an action changes it.
      delete rows.at(-1)?.times
      periods.unshift(rows)
    }
    return periods.flat()
  })
}
