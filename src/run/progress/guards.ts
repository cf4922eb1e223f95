// Which guards stand before a step's actions, and which of their cells have yet to pass for the next one.
import { guardsInBody } from '../../plan/guards.ts'
import type { Guard } from '../../plan/plan.ts'
import { isOwedNow } from '../actions/debts.ts'
import { valuesAfterInclude, valuesOf } from '../state/lookup.ts'
import type { Attempt, Group, RunState, StepRun } from '../state/state.ts'
import { planNodeOf } from '../state/tree.ts'
import { type Values, withChanges } from '../state/values.ts'
import { isDone } from './parts.ts'
import { currentSteps } from './status.ts'

export interface GuardInForce {
  guard: Guard
  /** The step itself, or the loop or include around it, that stands in the same body as the guard. */
  beside: StepRun | Group
}

/** The outermost come first. A step that pays a debt has none. */
export function guardsAt(state: RunState, stepRun: StepRun): GuardInForce[] {
  const guards = stepRun.scope.debt ? [] : guardsAbove(stepRun)
  return guards.length && isOwedNow(state, stepRun) ? [] : guards
}

export function guardsAbove(beside: StepRun | Group): GuardInForce[] {
  const { group, children } = beside.scope
  const hasGuards = children.some((child) => planNodeOf(child).guards)
  const own = hasGuards ? guardsInBody(children.map(planNodeOf), children.indexOf(beside)) : []
  return [...(group ? guardsAbove(group) : []), ...own.map((guard) => ({ guard, beside }))]
}

/** The attempt in which this cell has just passed for the step, or whose failure a person has accepted. */
function proofOf(state: RunState, stepRun: StepRun, guard: Guard, part: number): Attempt | undefined {
  const { passedGuards = [], acceptedGuards = [] } = stepRun
  return [...acceptedGuards, ...passedGuards].findLast(
    (attempt) => attempt.contingency === guard && attempt.part === part && attempt.given === state.given,
  )
}

/** The first cell of a guard that the step's next action still waits for. */
export function dueGuard(state: RunState, stepRun: StepRun): (GuardInForce & { part: number }) | undefined {
  for (const inForce of guardsAt(state, stepRun)) {
    const part = inForce.guard.parts.findIndex((_, index) => !proofOf(state, stepRun, inForce.guard, index))
    if (part >= 0) return { ...inForce, part }
  }
  return undefined
}

export function guardNamed(state: RunState, stepRun: StepRun, id: string): GuardInForce | undefined {
  return guardsAt(state, stepRun).find(({ guard }) => guard.id === id)
}

/** The steps for which one try of this guard counts: those of the batch that stand at the same action, under the same guard. */
export function stepsSharing(state: RunState, stepRun: StepRun, id: string): StepRun[] {
  const nextOf = ({ parts }: StepRun): number => parts.findIndex((part) => !isDone(part))
  const scope = guardNamed(state, stepRun, id)?.beside.scope
  return currentSteps(state).filter(
    (each) => nextOf(each) === nextOf(stepRun) && guardNamed(state, each, id)?.beside.scope === scope,
  )
}

/** A guard sees the values of its own runbook and pass as they are now, and what its own cells above have set. */
export function valuesForGuard(state: RunState, stepRun: StepRun, { id }: Guard, part: number): Values {
  const { guard, beside = stepRun } = guardNamed(state, stepRun, id) ?? {}
  let values = valuesOf(state, stepRun)
  for (let node: StepRun | Group = stepRun; node !== beside && node.scope.group; node = node.scope.group) {
    const { group } = node.scope
    values = group.node.kind === 'loop' ? valuesOf(state, group) : valuesAfterInclude(group, values)
  }
  for (let above = 0; guard && above < part; above++)
    values = withChanges(values, proofOf(state, stepRun, guard, above)?.result?.changes)
  return values
}
