// Everything that is known of a run, as plain data. Each format of the report is made from this.
import { cleanOutput } from '../expect/clean.ts'
import { clip } from '../expect/shown.ts'
import type { Verdict } from '../expect/verdict.ts'
import { namesReadBy } from '../run/dependencies.ts'
import type { Actor, CellResult, Created, InputValues, RunEvent } from '../run/events.ts'
import { lookupIn } from '../run/lookup.ts'
import type { Attempt, RunState } from '../run/state.ts'
import { decisionsIn, type Decision } from './decisions.ts'
import { summarise, summariseActs, type ActSummary, type RunSummary } from './summary.ts'

/** A longer value is a document, which the output of the cell that captured it shows. */
const VALUE_CHARACTERS = 400

export const REPORT_FORMATS = ['md', 'html', 'json', 'junit'] as const
export type ReportFormat = (typeof REPORT_FORMATS)[number]

export interface AttemptRecord {
  attempt: number
  step: string
  purpose: 'action' | 'check' | 'symptom' | 'rollback'
  lang: string
  host?: string
  code: string
  /** Those that its code names, as they were when it began. A secret is never among them. */
  values: Record<string, string>
  started: string
  /** Missing while it runs, and where nobody saw it end. */
  seconds?: number
  outcome: CellResult['outcome'] | 'running'
  exit?: number
  tries?: number
  message?: string
  notes?: string[]
  verdicts: Verdict[]
  output: string
}

export interface RunRecord extends RunSummary, Pick<Created, 'sha256' | 'git' | 'cwd'> {
  by: Actor
  /** As they stand now; `decisions` has the changes. */
  inputs: InputValues
  acts: ActSummary[]
  attempts: AttemptRecord[]
  decisions: Decision[]
}

/** `outputOf` gives what an attempt printed. */
export function recordOf(state: RunState, events: RunEvent[], outputOf: (attempt: number) => string): RunRecord {
  const { by, sha256, git, cwd } = state.created
  return {
    ...summarise(state),
    by,
    sha256,
    git,
    cwd,
    inputs: Object.fromEntries(state.inputs),
    acts: summariseActs(state),
    attempts: state.attempts.map((attempt) => attemptRecord(attempt, outputOf(attempt.id))),
    decisions: decisionsIn(events),
  }
}

function attemptRecord(
  { id, slot, aside, cell, values, inputs, host, startedAt, endedAt, result }: Attempt,
  output: string,
): AttemptRecord {
  const lookup = lookupIn(values, inputs)
  const named = [...namesReadBy([cell], values)].flatMap((name) => {
    const value = lookup(name)
    return value === undefined ? [] : [[name, clip(value, VALUE_CHARACTERS)] as const]
  })
  return {
    attempt: id,
    step: slot,
    purpose: aside ? (aside.kind === 'trouble' ? 'symptom' : 'rollback') : cell.verify ? 'check' : 'action',
    lang: cell.lang,
    host,
    code: cell.code,
    values: Object.fromEntries(named),
    started: new Date(startedAt).toISOString(),
    seconds: result && endedAt !== undefined ? (endedAt - startedAt) / 1000 : undefined,
    outcome: result?.outcome ?? (endedAt === undefined ? 'running' : 'unknown'),
    exit: result?.exit,
    tries: result?.tries,
    message: result?.message,
    notes: result?.notes,
    verdicts: result?.verdicts ?? [],
    output: cleanOutput(output),
  }
}

export function reportTitle({ title, rehearsal }: RunRecord): string {
  return rehearsal ? `Rehearsal: ${title}` : title
}
