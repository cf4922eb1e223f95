// What the end of a guard's cell does to the steps that wait for it.
import type { Guard } from '../../plan/plan.ts'
import { inWords } from '../../plan/template.ts'
import { stepsSharing } from '../progress/guards.ts'
import { hasPassed } from '../progress/parts.ts'
import { currentSteps } from '../progress/status.ts'
import { lookupIn } from '../state/lookup.ts'
import type { Attempt, RunState, StepRun } from '../state/state.ts'
import { halt } from './halt.ts'

/** Guards that hold only by turns would otherwise be tried for ever. */
const MOST_WAITS = 10

const hasWaited = ({ result }: Attempt): boolean => (result?.tries ?? 1) > 1

/** Such a cell always takes time, so of two of them only one can be the last. */
const isStable = ({ cell }: Attempt): boolean => cell.stable !== undefined

export function endGuardCell(state: RunState, stepRun: StepRun, guard: Guard, attempt: Attempt): void {
  const waiting = stepsSharing(state, stepRun, guard.id).filter(({ phase }) => phase === 'running')
  if (hasWaited(attempt) && !isStable(attempt)) for (const each of waiting) each.guardWaits = (each.guardWaits ?? 0) + 1
  const isUnsteady = waiting.some(({ guardWaits = 0 }) => guardWaits > MOST_WAITS)
  if (!hasPassed(attempt) || isUnsteady) {
    const title = inWords(guard.title, lookupIn(attempt.values, attempt.inputs))
    const why = hasPassed(attempt)
      ? `The checks before this action have waited ${MOST_WAITS} times, and never held all at once.`
      : attempt.result?.message
    for (const each of waiting) {
      halt(
        each,
        'failed',
        `The guard “${title}” did not pass, so the action did not start. ${why ?? ''}`.trim(),
        state.seen,
      )
      each.failedGuard = attempt
    }
    return
  }
  // While this cell waited, any other may have ceased to hold, also for another item of the batch.
  for (const each of hasWaited(attempt) ? currentSteps(state) : [])
    each.passedGuards = each.passedGuards?.filter((earlier) => isStable(earlier) && isStable(attempt))
  // The guard's later cells may have used what this one set before.
  const stands = (earlier: Attempt): boolean =>
    earlier.contingency !== guard || earlier.part < attempt.part || isStable(earlier)
  for (const each of waiting) each.passedGuards = [...(each.passedGuards ?? []).filter(stands), attempt]
}
