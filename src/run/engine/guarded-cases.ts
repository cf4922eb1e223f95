// An approval or a step with `override="never"` in one case may be all that guards an action, so no person's word may lead round it.
import { casesAround, decisionOf, endingOf, withoutCases } from '../../plan/branches.ts'
import { approvalOf, isAction, type Plan, type PlanNode, planNodesIn, type Step, stepsOf } from '../../plan/plan.ts'

function nodesOfCase({ body }: Plan, choose: Step, id: string): PlanNode[] {
  return planNodesIn(body).filter((node) =>
    casesAround(node).some((each) => each.choose === choose.id && each.id === id),
  )
}

/** Why this case may not be taken against the values, if it may not. */
export function refusalOfCaseByHand(plan: Plan, choose: Step, id: string): string | undefined {
  if (choose.override) return `"${choose.id}" has override="never", so only its values can decide it.`
  const partsOf = (nodes: PlanNode[]): Step['parts'] => stepsOf(nodes).flatMap(({ parts }) => parts)
  const signaturesIn = (each: string): number =>
    partsOf(nodesOfCase(plan, choose, each)).reduce((sum, part) => sum + (approvalOf(part)?.count ?? 0), 0)
  const hasNever = (each: string): boolean => stepsOf(nodesOfCase(plan, choose, each)).some((step) => step.override)
  const guarded = decisionOf(choose)?.cases.find(
    (each) => signaturesIn(each.id) > signaturesIn(id) || (hasNever(each.id) && !hasNever(id)),
  )
  const nodes = nodesOfCase(plan, choose, id)
  const isSureEnd = (node: PlanNode): boolean =>
    node.kind === 'step' && !!endingOf(node) && !withoutCases(node) && casesAround(node).at(-1)?.choose === choose.id
  if (!guarded || (nodes.some(isSureEnd) && !partsOf(nodes).some(isAction))) return undefined
  return `The case "${guarded.id}" ${hasNever(guarded.id) ? 'has a step with override="never"' : 'needs an approval'}, so "${id}" cannot be taken by hand. Go back, and put the value right.`
}
