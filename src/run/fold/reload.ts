// Brings a run under a changed text. What has been done stays done, up to the first step that differs.
import { provesTheSame, runsTheSame } from '../../plan/evidence.ts'
import { templateWithHome } from '../../plan/home.ts'
import { isAction, stepsOf, type Plan, type PlanNode, type Step } from '../../plan/plan.ts'
import { markReplaced } from '../actions/acts.ts'
import { prepareRepayment } from '../actions/debts.ts'
import { isDone } from '../progress/parts.ts'
import { hasFailed, isSettled } from '../progress/status.ts'
import type { Mending } from '../state/events.ts'
import type { StepRun, Group, RunState, Scope } from '../state/state.ts'
import { makeNode, nodesIn, planNodeOf } from '../state/tree.ts'
import { renewGiven } from './given.ts'

/** If the plan is unchanged, this only updates the acts that the run has gone back over. */
export function reload(state: RunState, plan: Plan, mending: Mending = {}): void {
  // Every cell has run with the old `env`, which may have pointed it at another target.
  if (JSON.stringify(envOf(state, plan)) !== JSON.stringify(envOf(state, state.created.plan))) state.root.children = []
  state.created = { ...state.created, plan }
  align(state, state.root, plan.body, mending)
  for (const index of [state.stepRuns, state.groups]) index.clear()
  for (const node of nodesIn([state.root, ...state.acts.flatMap(({ repayment }) => repayment ?? [])])) {
    if (node.kind === 'step-run') state.stepRuns.set(node.key, node)
    else state.groups.set(node.key, node)
  }
  for (const attempt of state.running) {
    if (attempt.contingency || state.stepRuns.get(attempt.key)?.parts[attempt.part]?.attempt === attempt.id) continue
    attempt.endedAt = Math.max(state.updatedAt, attempt.startedAt)
    state.running.delete(attempt)
  }
  markReplaced(state)
  renewGiven(state)
  const steps = new Map(stepsOf(plan.body).map((step): [string, Step] => [step.id, step]))
  for (const act of state.acts) {
    // The rollback that is run has to be the one that is shown.
    const { step } = act.stepRun
    const rollback = steps.get(step.id)?.rollback
    if (rollback && rollback !== step.rollback) act.stepRun.step = { ...step, rollback }
    if (act.repayment || act.isReplaced || act.given !== state.given) prepareRepayment(state, act)
  }
}

/** Before version 3, a plan kept the `~` that the parser now writes as `${HOME}`. The same text must not seem changed. */
function envOf({ version }: RunState, { env }: Pick<Plan, 'env'>): Plan['env'] {
  if (!env || version < 3) return env
  return Object.fromEntries(Object.entries(env).map(([name, template]) => [name, templateWithHome(template)]))
}

/** The reloads that earlier versions stored overlooked the text of `expect` blocks, and have to fold as they did. */
function comparisonIn({ comparesExpected }: RunState): typeof provesTheSame {
  return comparesExpected ? provesTheSame : runsTheSame
}

/** Fits the scope to a new body. Returns false if the scope was finished and now has steps to do. */
function align(state: RunState, scope: Scope, body: PlanNode[], mending: Mending): boolean {
  const kept: Scope['children'] = []
  let isWhole = true
  for (const [at, child] of scope.children.entries()) {
    const node = body[at]
    if (!isWhole || !node) break
    const old = planNodeOf(child)
    const [before, after] = [old, node].map((each) =>
      each.kind === 'include' ? { ...each, env: envOf(state, each) } : each,
    )
    if (!comparisonIn(state)(before, after)) {
      if (child.kind === 'step-run' && node.kind === 'step' && edit(state, child, node, mending)) kept.push(child)
      break
    }
    kept.push(child)
    if (child.kind === 'step-run') child.step = node as Step
    else isWhole = alignGroup(state, child, node as Group['node'], mending)
  }
  const wasFinished = scope.cursor >= scope.children.length
  scope.children = [...kept, ...body.slice(kept.length).map((node) => makeNode(state, node, scope))]
  scope.cursor = Math.min(scope.cursor, isWhole ? kept.length : kept.length - 1)
  return !wasFinished || scope.cursor === body.length
}

/**
 * Gives a step that has begun its new text, so that mending a check does not repeat the action above it. Its parts
 * stand as far as the first that differs. Returns false where the step has to begin anew.
 */
function edit(state: RunState, stepRun: StepRun, step: Step, { rechecks = [], rejudges = [] }: Mending): boolean {
  const { step: old, parts } = stepRun
  const mayChange = !isSettled(stepRun) || rechecks.includes(stepRun.key)
  const isOpen = stepRun.values && mayChange && !parts.some(({ status }) => status === 'running')
  if (!isOpen || !provesTheSame({ ...old, parts: [], confirm: undefined }, { ...step, parts: [], confirm: undefined }))
    return false
  if (stepRun.phase === 'skipped' || stepRun.phase === 'dropped') {
    Object.assign(stepRun, { step, parts: step.parts.map(() => ({ status: 'pending' })) })
    return true
  }
  const isRejudged = (index: number): boolean => rejudges.includes(parts[index]?.attempt ?? 0)
  const isSame = comparisonIn(state)
  let same = 0
  for (; same < old.parts.length && (isRejudged(same) || isSame(old.parts[same], step.parts[same])); same++) {
    if (isRejudged(same)) parts[same] = { status: 'pending', attempt: parts[same]?.attempt, isToBeJudged: true }
  }
  const hasActedAt = (index: number): boolean =>
    old.parts[index] !== undefined && isAction(old.parts[index]) && parts[index]?.attempt !== undefined
  const lastAction = parts.findLastIndex((part, index) => hasActedAt(index) && (isDone(part) || part.isToBeJudged))
  stepRun.mustRerun ||= parts.some((_, index) => index >= same && hasActedAt(index))
  stepRun.parts = step.parts.map((part, index) => {
    // A confirmation was given for the actions as they were written then.
    const stands = index < same && (part.kind === 'cell' || index < lastAction)
    return (stands && parts[index]) || { status: 'pending' }
  })
  Object.assign(stepRun, {
    step,
    question: undefined,
    isEdited: true,
    typed: lastAction < 0 ? undefined : stepRun.typed,
  })
  if (hasFailed(stepRun)) return true
  stepRun.phase = stepRun.mustRerun ? 'failed' : 'waiting'
  stepRun.message = stepRun.mustRerun
    ? 'This step has changed where it had already acted, so going on would act again.'
    : undefined
  return true
}

/** A finished pass of a loop keeps the text that it ran under, since doing it again would repeat its actions. */
function alignGroup(state: RunState, group: Group, node: Group['node'], mending: Mending): boolean {
  Object.assign(group, { node, key: node.id + group.scope.suffix })
  const isSkipped = group.entry !== undefined && !group.passes[0]?.locals
  if (isSkipped) return true
  const open = node.kind === 'loop' ? group.passes.slice(group.cursor) : group.passes
  const isWhole = open.map((pass) => align(state, pass, node.body, mending)).every(Boolean)
  if (!isWhole && node.kind === 'include') group.cursor = 0
  return isWhole || node.kind === 'loop'
}
