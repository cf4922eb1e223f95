// Which guards hold where. A guard holds from its place to the end of its runbook, loop or case.
import { casesAround } from './branches.ts'
import { type Guard, isAction, type PlanNode, type Step } from './plan.ts'

/** The guards of this body that hold for its node at this index. */
export function guardsInBody(body: PlanNode[], index: number): Guard[] {
  const isAbove = (node: PlanNode): boolean => {
    const own = casesAround(body[index] ?? node)
    return casesAround(node).every(({ choose, id }, depth) => own[depth]?.choose === choose && own[depth].id === id)
  }
  return body.flatMap((node, at) => (node.guards && at <= index && isAbove(node) ? node.guards : []))
}

/** The guards of each step that has an action, outermost first. */
export function guardsOfSteps(
  body: PlanNode[],
  outer: Guard[] = [],
  found = new Map<Step, Guard[]>(),
): Map<Step, Guard[]> {
  const hasGuards = body.some(({ guards }) => guards)
  body.forEach((node, index) => {
    const guards = hasGuards ? [...outer, ...guardsInBody(body, index)] : outer
    if (node.kind !== 'step') guardsOfSteps(node.body, guards, found)
    else if (node.parts.some(isAction)) found.set(node, guards)
  })
  return found
}
