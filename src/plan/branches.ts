// `<Choose>` and `<End>` are steps of one part. The steps of a case follow its `<Choose>` in the same body, each with a
// condition that names the case, so going back, batches and reloads treat them as they do any other step.
import { chainOf, describeCondition } from './condition.ts'
import { provesTheSame } from './evidence.ts'
import {
  type Case,
  type Condition,
  type Decision,
  type Ending,
  type Plan,
  type PlanNode,
  type Step,
  stepsOf,
} from './plan.ts'
import { literal } from './template.ts'

export type CaseCondition = Extract<Condition, { test: 'case' }>

export const OTHERWISE = 'otherwise'

export function decisionOf({ parts: [part] }: Step): Decision | undefined {
  return part?.kind === 'decision' ? part : undefined
}

export function endingOf({ parts: [part] }: Step): Ending | undefined {
  return part?.kind === 'ending' ? part : undefined
}

/** Where no value picks the case, a person does. */
export function isByPerson({ on, cases }: Decision): boolean {
  return on === undefined && !cases.some(({ when }) => when)
}

/** What has to hold for the values to give this case, if no earlier one is taken. */
export function ruleOf({ on }: Decision, { id, when, isOtherwise }: Case): Condition | undefined {
  return when ?? (on === undefined || isOtherwise ? undefined : { test: 'equals', name: on, text: literal(id) })
}

export function describeCase(decision: Decision, each: Case): string {
  const rule = ruleOf(decision, each)
  return rule ? `if ${describeCondition(rule)}` : each.isOtherwise ? 'if no other case fits' : 'if a person chooses it'
}

/** The cases that this step, loop or include stands directly in, outermost first. */
export function casesAround({ when }: PlanNode): CaseCondition[] {
  return chainOf(when).filter((condition) => condition.test === 'case')
}

/** The node's own `when`, without the cases around it. */
export function withoutCases({ when }: PlanNode): Condition | undefined {
  const strip = (each?: Condition): Condition | undefined =>
    each && each.test !== 'case' ? { ...each, outer: strip(each.outer) } : undefined
  return strip(when)
}

/** Whether this is a `<Choose>` or an `<End>`, which have no cell and only say where the run goes. */
export function isBranching(step: Step): boolean {
  return (decisionOf(step) ?? endingOf(step)) !== undefined
}

export function branchesTheSame(one: Plan, other: Plan): boolean {
  const [before, after] = [stepsOf(one.body).filter(isBranching), stepsOf(other.body).filter(isBranching)]
  return before.length === after.length && before.every((step, index) => provesTheSame(step, after[index]))
}
