// The first release stored results by part, with no journal. This file replays such progress as events.
import { namesUsedBy } from '../plan/names.ts'
import { offeredSections, withSectionsInSequence } from '../plan/plain.ts'
import { type Input, type Plan, type Step, stepsOf, variableOf } from '../plan/plan.ts'
import type { DueCell, Recorder } from '../run/engine/drive.ts'
import { nextMove } from '../run/engine/moves.ts'
import { startEventOf } from '../run/engine/requests.ts'
import { currentSteps, hasFailed } from '../run/progress/status.ts'
import type { Actor, CellResult, EventBody } from '../run/state/events.ts'
import type { Attempt, StepRun } from '../run/state/state.ts'
import { checksum } from '../plan/checksum.ts'
import type { PasteData } from './data.ts'
import { neededNames } from './names.ts'
import type { PasteState } from './progress.ts'
import { guessedChanges } from './values.ts'
import { baselineEvents, keyOf, passesOf } from './version-1-baselines.ts'

interface Result {
  status: 'passed' | 'attested' | 'overridden' | 'skipped'
  at: number
  tookMs?: number
  /** The name under which the shell keeps what the cell left. */
  id?: string
  /** `null` is a value that the page does not know. */
  learned?: Record<string, string | null>
}

export interface Version1 {
  fingerprint: string
  run: string
  inputs: Record<string, string>
  results: Record<string, Result>
  /** What the reader typed for variables that the page could not learn, by the step or loop that asked. */
  answers: Record<string, Record<string, string>>
  /** The baselines that were taken, by part. */
  kept: Record<string, string>
  /** The ids of copied texts that have failed. */
  failures?: Record<string, number>
  /** The latest Copy of a step's cell. */
  copied?: { id: string; at: number }
}

type Run = PasteState & Recorder & { record(body: EventBody, at?: number): void }
type ReplayedResult = Omit<CellResult, 'verdicts' | 'tries'>

/** Version 1 stored only this checksum of the plan, so its results can be used only under the same text. */
export function fingerprintOf(data: PasteData): string {
  const added = [
    'typedSecrets',
    'notSecret',
    'secretSources',
    'mayBeSecret',
    'irreversible',
    'shown',
    'doubtIsIn',
    'headings',
    'doubt',
    'promptHost',
    'isForHost',
    'written',
    'variables',
    'guarded',
  ]
  const pared = (key: string, value: unknown): unknown =>
    key === 'place' ? 0 : added.includes(key) ? undefined : value
  return checksum(encodeURIComponent(JSON.stringify(asInVersion1(data), pared)))
}

/** Version 1 found fewer steps in plain Markdown, and had them all in the sequence. */
function asInVersion1({ plan, stepsInVersion1: names }: PasteData): Plan {
  if (!names) return plan
  const whole = withSectionsInSequence(plan, offeredSections(plan))
  const body = stepsOf(whole.body).flatMap((step) =>
    Object.hasOwn(names, step.id) ? { ...step, ...names[step.id] } : [],
  )
  const used = body.flatMap((step) => [...namesUsedBy(step)])
  const isFound = (input: Input): boolean => input.variable !== undefined || /^TAB(_\d+)?$/.test(input.name)
  const inputs = [
    ...plan.inputs.filter((input) => !isFound(input) && !input.inPage),
    ...plan.inputs.filter((input) => isFound(input) && used.includes(variableOf(input))),
  ]
  return { ...whole, inputs, body }
}

/** The same progress, under the ids that the steps have now. */
function renamed(stored: Version1, { stepsInVersion1: names }: PasteData): Version1 {
  const ids = new Map(Object.entries(names ?? {}).map(([id, old]) => [old.id, id]))
  const rekeyed = <T>(things: Record<string, T>): Record<string, T> =>
    Object.fromEntries(
      Object.entries(things).map(([key, thing]) => [key.replace(/^[^:]*/, (id) => ids.get(id) ?? id), thing]),
    )
  return { ...stored, results: rekeyed(stored.results), kept: rekeyed(stored.kept) }
}

export function replay(run: Run, found: Version1, by: Actor): void {
  const { state, valueSource, record, progress, data } = run
  const stored = renamed(found, data)
  Object.assign(progress, { baselines: stored.kept, environment: Object.assign({}, ...Object.values(stored.answers)) })
  const { plan } = state.created
  const isUnknownToVersion1 = ({ id }: Step): boolean => !Object.hasOwn(data.stepsInVersion1 ?? { [id]: '' }, id)
  const isDone = ({ id }: Step): boolean => `${id}:0` in stored.results || `${id}:skip` in stored.results
  for (let stepRun; (stepRun = currentSteps(state)[0]) && !hasFailed(stepRun);) {
    const { key } = stepRun
    const { line } = stepRun.step.place
    const resultOf = (part: Parameters<typeof keyOf>[1]): Result | undefined =>
      stepRun && stored.results[keyOf(stepRun, part)]
    const move = nextMove(state, stepRun, valueSource)
    const question = move.kind === 'ask' ? move.question : undefined
    if (resultOf('skip')) record({ type: 'step-skipped', slot: key, reason: `Skipped by ${by.user}.`, by })
    else if (
      isUnknownToVersion1(stepRun.step) &&
      stepsOf(plan.body).some((step) => step.place.line > line && isDone(step))
    )
      record({ type: 'step-skipped', slot: key, reason: 'Skipped: it was no step when this run passed it.' })
    else if (question?.kind === 'choice' && isDone(stepRun.step))
      record({ type: 'step-chosen', slot: key, onHost: false, by })
    // Version 1 took the items of a batch one at a time.
    else if (move.kind === 'record')
      record(move.event.type === 'group-entered' ? { ...move.event, width: undefined } : move.event)
    else if (move.kind === 'start') record({ type: 'step-started', slot: key, by })
    else if (question?.kind === 'attest' && resultOf(question.part))
      record({ type: 'attested', slot: key, part: question.part, anyValue: true, by })
    else if (question?.kind === 'type' && resultOf('typing'))
      record({ type: 'typed', slot: key, text: question.text, anyValue: true, by })
    else if (move.kind !== 'cell' || !replayCell(run, stored, { stepRun, ...move }, by)) return
  }
}

/** Returns whether the cell was done. */
function replayCell(run: Run, stored: Version1, due: DueCell, by: Actor): boolean {
  const { state, record } = run
  const { stepRun, part, cell } = due
  const result = stored.results[keyOf(stepRun, part)]
  const end = (at: number, tookMs: number, resultOf: (attempt: Attempt) => ReplayedResult): void => {
    const start = startEventOf(state, due, undefined)
    record(start, at - tookMs)
    const replayed = resultOf(state.attempts.at(-1) as Attempt)
    record({ type: 'cell-ended', attempt: start.attempt, verdicts: [], tries: 1, ...replayed }, at)
  }
  if (!result) {
    const kept = baselineEvents(run, due)
    for (const event of kept) record(event)
    const { copied, failures = {}, results } = stored
    if (kept.length || !copied || Object.values(results).some(({ id }) => id === copied.id)) return kept.length > 0
    if (copied.id in failures)
      end(copied.at, 0, () => ({ outcome: 'failed', message: 'Its receipt showed that it had failed.' }))
    else if (!cell.verify)
      end(copied.at, 0, () => ({ outcome: 'unknown', message: 'It was copied, but no receipt was given.' }))
    return false
  }
  const { status, at, tookMs = 0, id = '', learned = {} } = result
  end(at, tookMs, (attempt) => {
    const { variables, snapshots } = guessedChanges(run, attempt, id)
    // A receipt reported every change to a value that the page needs, so a needed value that it omits is unchanged.
    if (status === 'passed') for (const name of neededNames(run.data.plan)) Reflect.deleteProperty(variables, name)
    for (const [name, known] of Object.entries(learned)) {
      const value = known ?? answerFor(stored, stepRun, name)
      variables[name] = value === undefined ? { withheld: attempt.id, exported: true } : { value, exported: true }
    }
    const changes = { variables, snapshots: status === 'passed' ? [id] : snapshots.filter(Boolean) }
    return status === 'passed' || status === 'attested' ? { outcome: status, changes } : { outcome: 'unknown', changes }
  })
  if (status === 'overridden')
    record({ type: 'overridden', slot: stepRun.key, reason: 'The reader went on without proof.', by }, at)
  return true
}

/** What the reader typed for this variable, in the same pass of each loop. */
function answerFor({ answers }: Version1, stepRun: StepRun, name: string): string | undefined {
  const own = passesOf(stepRun)
  const fitting = Object.entries(answers).filter(([key]) => key.replace(/^[^[]*/, '').startsWith(own))
  return fitting.find(([, values]) => Object.hasOwn(values, name))?.[1][name]
}
