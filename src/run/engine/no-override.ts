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
import type { RunState, StepRun } from '../state/state.ts'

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
    const later = new Set(before.slice(place + 1).map((step) => step.id))
    const isOvertaken = after.slice(0, newPlace).some((step) => later.has(step.id))
    if (isOvertaken || was.length !== is.length || was.some((node, at) => !provesTheSame(node, is[at])))
      return `${hasNever(id)} and has failed, so its checks, guards, conditions and place have to stay as they are. Put them back, or start a new run.`
  }
  return undefined
}
