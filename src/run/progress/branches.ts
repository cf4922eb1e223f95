// Which cases a run has taken, and whether it has come to an `<End>`.
import { type CaseCondition, casesAround, endingOf } from '../../plan/branches.ts'
import type { Ending } from '../../plan/plan.ts'
import type { Group, RunState, StepRun } from '../state/state.ts'
import { dropOf, nameOfItems } from '../state/drops.ts'
import { areInOneBatch, planNodeOf, scopesAround } from '../state/tree.ts'

/** The `<End>`s that the run has come to, and has not gone back over since. The items of a batch may each have one. */
function endsIn({ ends, stepRuns }: RunState): StepRun[] {
  return ends.filter((stepRun) => stepRun.phase === 'ended' && stepRuns.get(stepRun.key) === stepRun)
}

/** The `<End>` that names the run's outcome. An unresolved one counts before any other. */
export function decidingEnd(state: RunState): StepRun | undefined {
  const ends = endsIn(state)
  return ends.find(({ step }) => endingOf(step)?.isUnresolved) ?? ends[0]
}

export function endingReached(state: RunState): Ending | undefined {
  const end = decidingEnd(state)
  return end && endingOf(end.step)
}

/** This is undefined until the `<Choose>` has been decided or skipped. */
export function isCaseTaken(state: RunState, at: StepRun | Group, { choose, id }: CaseCondition): boolean | undefined {
  const decided = state.stepRuns.get(choose + at.scope.suffix)
  return decided?.taken === undefined ? (decided?.phase === 'skipped' ? false : undefined) : decided.taken === id
}

/** Why this step or group will not run, as far as a drop, the cases around it and an ending say. */
export function whyLeftOut(state: RunState, at: StepRun | Group): string | undefined {
  // A debt is paid whichever case its step stands in.
  if (at.scope.debt) return undefined
  const drop = dropOf(state, at.scope)
  if (drop) return `${nameOfItems(drop.items)} was dropped at step "${drop.stepRun.step.id}".`
  for (const node of [...scopesAround(at).flatMap(({ group }) => group ?? []), at]) {
    const cases = casesAround(planNodeOf(node))
    const other = cases.find((each) => isCaseTaken(state, node, each) === false)
    if (other) return `The case "${other.id}" was not taken.`
  }
  // That all is well with one item says nothing of the others in its batch, so those finish their passes first.
  const end = endsIn(state).find((each) => endingOf(each.step)?.isUnresolved || !areInOneBatch(each, at))
  return end && `The run has ended as "${endingOf(end.step)?.outcome}".`
}
