import { isRollback } from '../run/progress/contingencies.ts'
import { hasPassed } from '../run/progress/parts.ts'
import { standingOf } from '../run/progress/standing.ts'
import type { RunState, StepRun } from '../run/state/state.ts'

/** Beside "rollback failed", the step's own message would be read as the rollback's, so the rollback's comes first. */
export function withRollbackFailure(state: RunState, stepRun: StepRun, own: string | undefined): string | undefined {
  if (!['rollback failed', 'rollback unknown'].includes(standingOf(state, stepRun))) return own
  // A plain page's Rollback section belongs to no one act.
  const failure = state.attempts.findLast(
    (each) => isRollback(each.contingency) && !hasPassed(each) && (!each.act || each.act.stepRun.key === stepRun.key),
  )
  const why = failure?.result?.message ?? 'Nobody saw how its cell ended.'
  return own ? `${why} Before its rollback: ${own}` : why
}
