// What it does to a step when the output of one of its actions has been judged under a mended `expect`.
import type { CellResult, EventOf } from '../state/events.ts'
import { valuesOf } from '../state/lookup.ts'
import type { RunState, StepRun } from '../state/state.ts'
import { withChanges } from '../state/values.ts'

const NOTE = 'Its output was judged again, under an expect block that was edited after it ran.'

export function takeRejudged(state: RunState, stepRun: StepRun, event: EventOf<'rejudged'>): void {
  const part = stepRun.parts[event.part]
  const attempt = state.attempts[(part?.attempt ?? 0) - 1]
  if (!part?.isToBeJudged || !attempt?.result) throw new Error(`step ${stepRun.key} has no such output to judge`)
  const { verdicts, message } = event
  const earlier = attempt.result
  const first = (attempt.firstResult ??= earlier)
  const outcome: CellResult['outcome'] = message === undefined ? 'passed' : 'failed'
  // Once a cell has left its values, later cells may have changed them, so they are not left again.
  if (event.changes && !earlier.changes) stepRun.values = withChanges(valuesOf(state, stepRun), event.changes)
  const notes = [
    ...(first.notes ?? []),
    `${NOTE} At first it ${first.message ? `failed: ${first.message}` : 'passed.'}`,
  ]
  attempt.result = { ...earlier, outcome, verdicts, message, notes, changes: earlier.changes ?? event.changes }
  Object.assign(part, { status: outcome, isToBeJudged: undefined })
  if (message !== undefined)
    Object.assign(stepRun, { phase: 'failed', message, failedAt: state.seen, question: undefined })
}
