// Everything that is known of a run, as plain data. Each format of the report is made from this.
import { cleanOutput } from '../../src/expect/clean.ts'
import { clip } from '../../src/expect/shown.ts'
import type { Verdict } from '../../src/expect/verdict.ts'
import { namesReadBy } from '../../src/run/dependencies.ts'
import type { Actor, Created, InputValues } from '../../src/run/events.ts'
import { lookupIn } from '../../src/run/lookup.ts'
import type { Attempt } from '../../src/run/state.ts'
import { type ActSummary, type RunSummary, summarise, summariseActs } from '../../src/run/summary.ts'
import { readJournal } from '../store/journal.ts'
import { readRecording } from '../store/recording.ts'
import { loadRun } from '../store/runs.ts'
import { type Decision, decisionsIn } from './decisions.ts'

/** Enough to see why a cell ended as it did, and still small enough for a ticket. The asciicast has the rest. */
const OUTPUT_CHARACTERS = 32 * 1024
/** A longer value is a document, which the output of the cell that captured it shows. */
const VALUE_CHARACTERS = 400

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
  outcome: 'passed' | 'failed' | 'unknown' | 'running'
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

export function recordOf(id: string): RunRecord {
  const state = loadRun(id)
  const events = readJournal(id).events.slice(0, state.seen)
  const { by, sha256, git, cwd } = state.created
  return {
    ...summarise(state),
    by,
    sha256,
    git,
    cwd,
    inputs: Object.fromEntries(state.inputs),
    acts: summariseActs(state),
    attempts: state.attempts.map((attempt) => attemptRecord(id, attempt)),
    decisions: decisionsIn(events),
  }
}

function attemptRecord(
  run: string,
  { id, slot, aside, cell, values, inputs, host, startedAt, endedAt, result }: Attempt,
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
    output: cleanOutput(readRecording(run, id, OUTPUT_CHARACTERS)),
  }
}

export function reportTitle({ title, rehearsal }: RunRecord): string {
  return rehearsal ? `Rehearsal: ${title}` : title
}
