// Which actions a choice would run a second time.
import type { Cell } from '../plan/plan.ts'
import { nameOfCell } from '../report/cell-name.ts'
import { baselineOf } from '../run/progress/parts.ts'
import { isSettled } from '../run/progress/status.ts'
import type { RunState, StepRun } from '../run/state/state.ts'

/** The actions of this step that have run before. Unless it is run from its top, only those that it has yet to reach count. */
export function repeatedActions(state: RunState, stepRun: StepRun, isFromTop: boolean): Cell[] {
  return stepRun.step.parts.flatMap((part, index) => {
    if (part.kind !== 'cell' || part.verify || baselineOf(state, stepRun, index)) return []
    if (!isFromTop && stepRun.parts[index]?.attempt !== undefined) return []
    // A reload may have moved the action within its step, or out of a step that has gone.
    const hasRun = state.attempts.some((each) => {
      if (each.contingency || each.cell.verify) return false
      const isAlike = each.cell.code === part.code
      if (each.key === stepRun.key) return isAlike || each.part === index
      return isAlike && !state.stepRuns.has(each.key) && !stepRun.scope.debt
    })
    return hasRun ? [part] : []
  })
}

/** Whether the run has gone back over an action that lies ahead of it again. */
export function hasActedAhead({ acts, stepRuns }: RunState): boolean {
  return acts.some(({ stepRun, isReplaced }) => {
    const now = stepRuns.get(stepRun.key)
    return isReplaced && !(now && (isSettled(now) || now.act))
  })
}

/** Gives text such as `the action “drain”`. */
export function describeActions(state: RunState, stepRun: StepRun, actions: Cell[]): string {
  const names = actions.map((cell) => `“${nameOfCell(state, stepRun, cell)}”`)
  return names.length ? `the action${names.length > 1 ? 's' : ''} ${names.join(', ')}` : 'no action'
}
