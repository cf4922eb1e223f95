// A step with `override="never"` has to pass. This closes each way by which a person's word could get a run past it.
import { provesTheSame } from '../../plan/evidence.ts'
import { guardsInBody } from '../../plan/guards.ts'
import { withNewIds, reversed } from '../../plan/new-ids.ts'
import { isAction, type Part, type Plan, type PlanNode, type Step, stepsOf } from '../../plan/plan.ts'
import { renamedSteps } from '../../plan/renaming.ts'
import { isOfStep } from '../progress/contingencies.ts'
import { isBroken, isFailure, recheckableParts } from '../progress/parts.ts'
import { currentSteps } from '../progress/status.ts'
import type { StepRequest } from '../protocol/messages.ts'
import type { EventBody } from '../state/events.ts'
import type { Attempt, RunState, StepRun } from '../state/state.ts'
import { textIn } from '../state/values.ts'

const hasNever = (key: string): string => `Step "${key}" has override="never"`

export function refusalAtNever(state: RunState, stepRun: StepRun, { type }: StepRequest): string | undefined {
  const { key, step, parts } = stepRun
  if (!step.override) return undefined
  const remedy = 'Put the cause right and try it again, go back, or abort the run.'
  if (type === 'override') return `${hasNever(key)}, so it has to pass. ${remedy}`
  if (type !== 'recheck') return undefined
  // Where nobody saw an action end, its checks are the only proof that does not repeat it.
  const isProvedLater = (index: number): boolean => {
    const part = step.parts[index]
    return parts[index]?.status === 'unknown' && part?.kind === 'cell' && isAction(part) && !part.expectations.length
  }
  const rechecked = recheckableParts(state, stepRun)
  const wouldAccept = parts.some((part, index) => isBroken(part) && !rechecked.includes(index) && !isProvedLater(index))
  return wouldAccept ? `${hasNever(key)}, and a recheck would accept the cell that did not pass. ${remedy}` : undefined
}

/** The failed cell of each such step that has not passed since. */
function standingFailures({ attempts }: RunState): Attempt[] {
  const failures = new Map<string, Attempt>()
  for (const attempt of attempts.filter(({ step, contingency }) => step.override && !contingency)) {
    if (isFailure(attempt)) failures.set(attempt.key, attempt)
    else if (attempt.part >= (failures.get(attempt.key)?.part ?? 0)) failures.delete(attempt.key)
  }
  return [...failures.values()]
}

/** After going back, another value could make a condition false, lead to another case, or take an item off its list. */
export function refusalToLeaveOut(state: RunState, event: EventBody): string | undefined {
  if (event.type !== 'step-skipped' && event.type !== 'group-skipped' && event.type !== 'group-entered')
    return undefined
  // A large fleet skips thousands of other steps, and each would go through all the attempts.
  if (event.type === 'step-skipped' && !state.stepRuns.get(event.slot)?.step.override) return undefined
  const isLeftOut = ({ key, step, values }: Attempt): boolean => {
    if (event.type === 'step-skipped') return key === event.slot
    const { node, scope } = state.groups.get(event.group) ?? {}
    const isInside =
      node && stepsOf(node.body).some(({ id }) => id === step.id) && key.startsWith(step.id + scope?.suffix)
    if (!isInside || event.type === 'group-skipped') return isInside === true
    return node.kind === 'loop' && !event.items.includes(textIn(values.variables.get(node.item)) ?? '')
  }
  const failure = standingFailures(state).find(isLeftOut)
  return (
    failure &&
    `${hasNever(failure.key)} and has failed, so it cannot be left out. Go back and put the values back, or abort the run.`
  )
}

/** Checks under another shell prove nothing about an action that has run, so its step would end overridden. */
export function refusalOfShellAtNever(state: RunState): string | undefined {
  const stepRun = currentSteps(state).find(
    ({ step, parts }) =>
      step.override && step.parts.some((part, index) => isAction(part) && parts[index]?.status === 'passed'),
  )
  return (
    stepRun &&
    `${hasNever(stepRun.key)}, and has acted under the run’s own shell. Go on from that shell, or go back to the step.`
  )
}

/** The step, the loops and includes around it, and the cells of its guards. */
function surroundingsOf(body: PlanNode[], id: string): (PlanNode | Part)[] {
  const at = body.findIndex((node) => stepsOf([node]).some((step) => step.id === id))
  const node = body[at]
  if (!node) return []
  const guards = guardsInBody(body, at).flatMap(({ parts }) => parts)
  return [...guards, ...(node.kind === 'step' ? [withoutCommands(node)] : [node, ...surroundingsOf(node.body, id)])]
}

/** The commands of an action may be mended. What it has to print may not. */
function withoutCommands(step: Step): Step {
  const parts = step.parts.map((part) =>
    part.kind === 'cell' && isAction(part) ? { ...part, code: '', with: undefined, timeout: undefined } : part,
  )
  return { ...step, parts }
}

export function refusalOfReloadAtNever(state: RunState, changed: Plan): string | undefined {
  const { plan } = state.created
  const oldIds = reversed(renamedSteps(plan, changed))
  const withOldIds = (node: PlanNode): PlanNode =>
    node.kind === 'step' ? withNewIds(node, oldIds) : { ...node, body: node.body.map(withOldIds) }
  const body = changed.body.map(withOldIds)
  const [before, after] = [stepsOf(plan.body), stepsOf(body)]
  const failed = new Set(
    state.attempts
      .filter((attempt) => isOfStep(attempt) && (isFailure(attempt) || attempt.firstResult?.outcome === 'failed'))
      .map(({ step }) => step.id),
  )
  for (const [place, { id, override }] of before.entries()) {
    if (!override) continue
    const newPlace = after.findIndex((step) => step.id === id)
    if (!after[newPlace]?.override)
      return `${hasNever(id)}, so the new text has to keep it with that. Or start a new run.`
    if (!failed.has(id)) continue
    const [was, is] = [surroundingsOf(plan.body, id), surroundingsOf(body, id)]
    const earlier = new Set(before.slice(0, place).map((step) => step.id))
    const isOvertaken = after.slice(0, newPlace).some((step) => !earlier.has(step.id))
    const hasOtherEnv = JSON.stringify(plan.env) !== JSON.stringify(changed.env)
    if (isOvertaken || hasOtherEnv || was.length !== is.length || was.some((node, at) => !provesTheSame(node, is[at])))
      return `${hasNever(id)} and has failed, so its checks, guards, conditions and env have to stay as they are, with no other step above it. Put that back, or start a new run.`
  }
  return undefined
}
