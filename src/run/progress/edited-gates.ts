import { provesTheSame } from '../../plan/evidence.ts'
import { stepsOf } from '../../plan/plan.ts'
import type { EditedGate, RunState } from '../state/state.ts'
import { isOfStep } from './contingencies.ts'
import { guardsAbove } from './guards.ts'
import { isFailure } from './parts.ts'
import { isSettled } from './status.ts'

/** The steps that failed, and that the run got past only under another text. */
export function editedGatesOf(state: RunState): EditedGate[] {
  if (!state.reloads) return []
  const ids = new Set(stepsOf(state.created.plan.body).map(({ id }) => id))
  const failures = state.attempts.filter(
    (attempt) => isOfStep(attempt) && (isFailure(attempt) || attempt.firstResult?.outcome === 'failed'),
  )
  const gates = failures.flatMap(({ id, key, step, contingency, cell }): EditedGate[] => {
    const stepRun = state.stepRuns.get(key)
    if (stepRun?.phase === 'dropped') return []
    if (contingency) {
      // A runner that died while it tried a guard leaves no result, and that guard has held nothing back.
      const hasGotPast = state.attempts[id - 1]?.result && stepRun?.act && (state.lastAttempts.get(key)?.id ?? 0) > id
      const cells = hasGotPast ? guardsAbove(stepRun).flatMap(({ guard }) => guard.parts) : [cell]
      return cells.some((each) => provesTheSame(each, cell)) ? [] : [{ step: key, how: 'edited' }]
    }
    const isBypassed = id <= state.attemptsBeforeNewBranches && stepRun?.phase === 'skipped'
    if (!ids.has(step.id) || isBypassed) return [{ step: key, how: 'removed' }]
    return stepRun && isSettled(stepRun) && !provesTheSame(step, stepRun.step) ? [{ step: key, how: 'edited' }] : []
  })
  return [...new Map(gates.map((gate) => [gate.step, gate])).values()]
}
