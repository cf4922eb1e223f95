// Brings a run under a changed text. What has been done stays done, up to the first step that differs.
import { stepsOf, type Plan, type PlanNode, type Step } from '../../plan/plan.ts'
import { keepInputsOfReplaced } from '../actions/acts.ts'
import { prepareRepayment } from '../actions/debts.ts'
import type { Group, RunState, Scope } from '../state/state.ts'
import { makeNode, nodesIn } from '../state/tree.ts'

/** These keys say where a step is written, how it reads, or what may run beside it. None changes what it has proven. */
const NOT_EVIDENCE = ['place', 'lines', 'prose', 'title', 'troubles', 'rollback', 'irreversible', 'headings', 'body']

function isSame(one: PlanNode, other: PlanNode | undefined): boolean {
  // A loop's id is only its line number, so it is left out of the comparison.
  const evidenceOf = (node: PlanNode | undefined): string =>
    JSON.stringify(node?.kind === 'loop' ? { ...node, id: '' } : node, (key, value: unknown) =>
      NOT_EVIDENCE.includes(key) ? undefined : value,
    )
  return one === other || evidenceOf(one) === evidenceOf(other)
}

/** If the plan is unchanged, this only updates the acts that the run has gone back over. */
export function reload(state: RunState, plan: Plan): void {
  state.created = { ...state.created, plan }
  align(state, state.root, plan.body)
  for (const index of [state.stepRuns, state.groups]) index.clear()
  for (const node of nodesIn([state.root, ...state.acts.flatMap(({ repayment }) => repayment ?? [])])) {
    if (node.kind === 'step-run') state.stepRuns.set(node.key, node)
    else state.groups.set(node.key, node)
  }
  for (const attempt of state.running) {
    if (attempt.contingency || state.stepRuns.get(attempt.slot)?.parts[attempt.part]?.attempt === attempt.id) continue
    attempt.endedAt = state.updatedAt
    state.running.delete(attempt)
  }
  keepInputsOfReplaced(state)
  const steps = new Map(stepsOf(plan.body).map((step): [string, Step] => [step.id, step]))
  for (const act of state.acts) {
    // The rollback that is run has to be the one that is shown.
    const { step } = act.stepRun
    const rollback = steps.get(step.id)?.rollback
    if (rollback && rollback !== step.rollback) act.stepRun.step = { ...step, rollback }
    if (act.isReplaced) prepareRepayment(state, act)
  }
}

/** Fits the scope to a new body. Returns false if the scope was finished and now has steps to do. */
function align(state: RunState, scope: Scope, body: PlanNode[]): boolean {
  const kept: Scope['children'] = []
  let isWhole = true
  for (const [at, child] of scope.children.entries()) {
    const node = body[at]
    if (!isWhole || !node || !isSame(child.kind === 'step-run' ? child.step : child.node, node)) break
    kept.push(child)
    if (child.kind === 'step-run') child.step = node as Step
    else isWhole = alignGroup(state, child, node as Group['node'])
  }
  const wasFinished = scope.cursor >= scope.children.length
  scope.children = [...kept, ...body.slice(kept.length).map((node) => makeNode(state, node, scope))]
  scope.cursor = Math.min(scope.cursor, isWhole ? kept.length : kept.length - 1)
  return !wasFinished || scope.cursor === body.length
}

/** A finished pass of a loop keeps the text that it ran under, since doing it again would repeat its actions. */
function alignGroup(state: RunState, group: Group, node: Group['node']): boolean {
  Object.assign(group, { node, key: node.id + group.scope.suffix })
  const isSkipped = group.entry !== undefined && !group.passes[0]?.locals
  if (isSkipped) return true
  const open = node.kind === 'loop' ? group.passes.slice(group.cursor) : group.passes
  const isWhole = open.map((pass) => align(state, pass, node.body)).every(Boolean)
  if (!isWhole && node.kind === 'include') group.cursor = 0
  return isWhole || node.kind === 'loop'
}
