// Which cases a run has taken, and whether it has come to an `<End>`.
import { type CaseCondition, casesAround, endingOf } from '../../plan/branches.ts'
import type { Ending } from '../../plan/plan.ts'
import type { Group, RunState, StepRun } from '../state/state.ts'
import { scopesAround } from '../state/tree.ts'

/** The `<End>` that the run has come to, unless it has gone back since. */
export function endingReached({ endedAt, stepRuns }: RunState): Ending | undefined {
  return endedAt?.phase === 'ended' && stepRuns.get(endedAt.key) === endedAt ? endingOf(endedAt.step) : undefined
}

/** This is undefined until the `<Choose>` has been decided or skipped. */
export function isCaseTaken(state: RunState, at: StepRun | Group, { choose, id }: CaseCondition): boolean | undefined {
  // A debt is paid whichever case its step stands in.
  if (at.scope.debt) return true
  const decided = state.stepRuns.get(choose + at.scope.suffix)
  return decided?.taken === undefined ? (decided?.phase === 'skipped' ? false : undefined) : decided.taken === id
}

/** Why this step or group will not run, as far as the cases around it and an ending say. */
export function whyLeftOut(state: RunState, at: StepRun | Group): string | undefined {
  if (at.scope.debt) return undefined
  for (const node of [...scopesAround(at).flatMap(({ group }) => group ?? []), at]) {
    const cases = casesAround(node.kind === 'group' ? node.node : node.step)
    const other = cases.find((each) => isCaseTaken(state, node, each) === false)
    if (other) return `The case "${other.id}" was not taken.`
  }
  const ending = endingReached(state)
  return ending && `The run has ended as "${ending.outcome}".`
}
