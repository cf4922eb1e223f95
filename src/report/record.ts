// Everything that is known of a run, as plain data. Each format of the report is made from this.
import { clip } from '../expect/output/shown.ts'
import { cleanOutput } from '../expect/output/text.ts'
import { type Plan, writtenCode } from '../plan/plan.ts'
import { inWords, preview } from '../plan/template.ts'
import { namesReadBy } from '../run/actions/dependencies.ts'
import { outcomeOf } from '../run/progress/parts.ts'
import { passesThatWentWell } from '../run/progress/standing.ts'
import type { RunEvent } from '../run/state/events.ts'
import { lookupIn } from '../run/state/lookup.ts'
import type { Attempt, RunState } from '../run/state/state.ts'
import { decisionsIn } from './decisions.ts'
import { itemsLeftIn } from './items-left.ts'
import type { AttemptRecord, RunRecord } from './json.ts'
import { lockHistoryIn } from './lock-history.ts'
import { mendsIn } from './mends.ts'
import { describePreset, withPreset } from './preset.ts'
import { purposeOf } from './purpose.ts'
import { summarise, summariseActs } from './summary.ts'
import { shiftsIn } from './shifts.ts'

/** A longer value is clipped. It can be read in the output of the cell that captured it. */
const VALUE_CHARACTERS = 400

export const REPORT_FORMATS = ['md', 'html', 'json', 'junit'] as const
export type ReportFormat = (typeof REPORT_FORMATS)[number]

/** What an attempt printed. */
export type OutputOf = (attempt: Attempt) => Pick<AttemptRecord, 'output' | 'firstAndLastTry'>

export function recordOf(state: RunState, events: RunEvent[], outputOf: OutputOf): RunRecord {
  const { sha256, git, cwd } = state.created
  const texts = textsIn(events)
  const approvals = events.flatMap((event) => {
    if (event.type !== 'approved') return []
    const { at, slot: stepKey, signers, key, request, signature, by } = event
    return { at: new Date(at).toISOString(), step: stepKey, signers, key, request, signature, by }
  })
  const cases = events.flatMap((event) => {
    if (event.type !== 'case-taken') return []
    const { at, slot, id, by, because, reason } = event
    return { at: new Date(at).toISOString(), step: slot, case: id, by, because, reason }
  })
  const [mends, lockHistory, wentWell] = [mendsIn(events), lockHistoryIn(events), passesThatWentWell(state)]
  const itemsLeft = itemsLeftIn(state)
  return {
    ...summarise(state),
    sha256,
    git,
    cwd,
    acts: summariseActs(state),
    attempts: state.attempts.map((attempt) => attemptRecord(state.created.plan, attempt, mends, outputOf)),
    decisions: decisionsIn(events),
    shifts: shiftsIn(events),
    cases: cases.length ? cases : undefined,
    approvals: approvals.length ? approvals : undefined,
    lockHistory: lockHistory.length ? lockHistory : undefined,
    wentWell: wentWell.size ? [...wentWell] : undefined,
    itemsLeft: itemsLeft.length ? itemsLeft : undefined,
    notifyProblem: state.notifyProblem,
    texts: texts.length > 1 ? texts : undefined,
  }
}

function textsIn(events: RunEvent[]): NonNullable<RunRecord['texts']> {
  return events.flatMap((event) => {
    if (event.type !== 'created' && event.type !== 'reloaded') return []
    const { source, includes, sha256, git } = (event.type === 'created' ? event : event.text) ?? {}
    return source ? { at: new Date(event.at).toISOString(), by: event.by, source, includes, sha256, git } : []
  })
}

function attemptRecord(plan: Plan, attempt: Attempt, mends: Map<number, string>, outputOf: OutputOf): AttemptRecord {
  const { id, key, contingency, cell, values, inputs, host, startedAt, endedAt, result } = attempt
  const { output, firstAndLastTry } = outputOf(attempt)
  const lookup = lookupIn(values, inputs)
  const named = [...namesReadBy([cell], values)].flatMap((name) => {
    const label = plan.inputs.find(({ variable }) => variable === name)?.name ?? name
    const value = lookup(name) ?? (label === name ? undefined : (inputs.get(label) ?? undefined))
    return value === undefined ? [] : [[label, clip(value, VALUE_CHARACTERS)] as const]
  })
  return {
    attempt: id,
    step: key,
    purpose: purposeOf(attempt),
    section:
      contingency && contingency.kind !== 'rollback' && !('isEvidence' in contingency)
        ? inWords(contingency.title)
        : undefined,
    title: cell.evidence && cell.title !== undefined ? preview(cell.title, lookup) : undefined,
    lang: cell.lang,
    host,
    code: writtenCode(cell),
    commands: result?.commands,
    values: Object.fromEntries(named),
    started: new Date(startedAt).toISOString(),
    seconds: result && endedAt !== undefined ? (endedAt - startedAt) / 1000 : undefined,
    outcome: outcomeOf(attempt),
    exit: result?.exit,
    tries: result?.tries,
    message: result?.message,
    mended: mends.get(id),
    notes: result?.notes,
    verdicts: result?.verdicts ?? [],
    output: cleanOutput(output),
    firstAndLastTry: firstAndLastTry && cleanOutput(firstAndLastTry),
  }
}

/** While a run may still go on, nobody asks what it has not undone. One that has rolled back only an item has gone on. */
export function undoneIn({ status, standing, acts }: RunRecord): RunRecord['acts'] {
  if (status === 'aborted' || standing.includes('roll')) return acts
  return acts.filter(({ undo }) => !['no rollback', 'held', 'offered'].includes(undo))
}

export function reportTitle(record: RunRecord): string {
  const title = withPreset(describePreset(record), record.title)
  return record.rehearsal ? `Rehearsal: ${title}` : title
}

/** The step's id in a key such as `restart[cache-1]`. */
export function idOf(key: string): string {
  return key.split('[')[0] ?? key
}
