// Decides whether an item may be set aside: by a person, or by its loop's `tolerate`.
import { approvalOf, isAction, type Include, type Loop, type PlanNode, type Step, stepsOf } from '../../plan/plan.ts'
import { isBroken, outcomeOf } from '../progress/parts.ts'
import { currentSteps, hasFailed } from '../progress/status.ts'
import { areOfOneKind, dropOf, dropsOf, isPassFor, itemsOfPass, listOf, nameOfItems } from '../state/drops.ts'
import type { EventBody, Item } from '../state/events.ts'
import type { RunState, Scope, StepRun } from '../state/state.ts'
import { scopesAround, stepRunsIn } from '../state/tree.ts'

/** The passes of loops around this step, innermost first. */
export function passesAround(stepRun: StepRun): Scope[] {
  return stepRun.scope.debt
    ? []
    : scopesAround(stepRun)
        .filter(({ item }) => item !== undefined)
        .reverse()
}

/** What a drop at this step sets aside: the item of the loop with this variable, or else of the innermost. */
export function itemsToDrop(stepRun: StepRun, name?: string): Item[] | undefined {
  const all = passesAround(stepRun).map(itemsOfPass)
  return all.find((items) => name === undefined || items.at(-1)?.name === name)
}

export function refusalOfDrop(state: RunState, stepRun: StepRun, name?: string): string | undefined {
  const items = itemsToDrop(stepRun, name)
  const item = items?.at(-1)
  if (!items || !item)
    return `Step "${stepRun.key}" is in no pass of a loop${name === undefined ? '' : ` for each ${name}`}, so it has no item to drop.`
  // A drop of an outer item also ends the steps that its inner batch has under way.
  const never = currentSteps(state).find((each) => each.step.override && isPassFor(each.scope, items))
  if (never) return `Step "${never.key}" has override="never", so it has to pass, and its item cannot be dropped.`
  const steps = stepsAndLoops(state.created.plan.body)
  const ahead = steps.slice(steps.findIndex(({ step }) => step.id === stepRun.step.id))
  const isOfItem = ({ loops }: Placed): boolean => loops.some((loop) => areOfOneKind(loop, item))
  const lacksApproval = ({ id, parts }: Step): boolean =>
    parts.some(
      (part, index) => approvalOf(part) && (id !== stepRun.step.id || stepRun.parts[index]?.status !== 'attested'),
    )
  const gate = ahead.findIndex((each) => isOfItem(each) && (each.step.override || lacksApproval(each.step)))
  const action = ahead.find((each, at) => gate >= 0 && at > gate && !isOfItem(each) && each.step.parts.some(isAction))
  return (
    action &&
    `Dropping ${nameOfItems(items)} would skip ${ahead[gate]?.step.override ? 'what has to pass' : 'its approval'} at step "${ahead[gate]?.step.id}", and step "${action.step.id}" would then act without it.`
  )
}

interface Placed {
  step: Step
  /** The loops around it, each with the names that its items have. */
  loops: (Omit<Item, 'value'> & Pick<Loop, 'collect'>)[]
}

export function stepsAndLoops(body: PlanNode[], loops: Placed['loops'] = [], includes: Include[] = []): Placed[] {
  return body.flatMap((node) => {
    if (node.kind === 'step') return { step: node, loops }
    if (node.kind === 'include') return stepsAndLoops(node.body, loops, [...includes, node])
    const loop = { name: node.item, of: listOf(node, includes), collect: node.collect }
    return stepsAndLoops(node.body, [...loops, loop], includes)
  })
}

/** Why these items' rollbacks may not run without ending the run. They may only if the items are dropped, or have failed. */
export function refusalOfItems(state: RunState, items: Item[]): string | undefined {
  const failed = currentSteps(state).filter(hasFailed).flatMap(passesAround).map(itemsOfPass)
  const known = [...failed, ...dropsOf(state).map((drop) => drop.items)]
  if (known.some((each) => JSON.stringify(each) === JSON.stringify(items))) return undefined
  return `${nameOfItems(items)} has neither failed nor been dropped, so it cannot be rolled back by itself.`
}

/** Whether no item of an earlier batch has come through this loop, so that this batch is its canary. */
export function isCanary(state: RunState, { group, round = 0 }: Scope): boolean {
  if (!group?.hasCanary) return false
  const hasActions = stepsOf(group.node.body).some(({ parts }) => parts.some(isAction))
  // An item whose actions were all skipped has tried nothing.
  const hasComeThrough = (pass: Scope): boolean =>
    !dropOf(state, pass) &&
    pass.children.flatMap(stepRunsIn).some(({ act, phase }) => (hasActions ? act : phase !== 'skipped'))
  return !group.batches.slice(0, round).some((batch) => batch.some(hasComeThrough))
}

/** The event that drops this step's item, if its failure is one that the nearest loop with `tolerate` still allows. */
export function toleratedDrop(state: RunState, stepRun: StepRun): EventBody | undefined {
  const passes = passesAround(stepRun)
  const pass = passes.find(({ group }) => group?.tolerance !== undefined)
  if (!pass?.group?.tolerance || stepRun.phase !== 'failed' || passes.some((each) => isCanary(state, each)))
    return undefined
  const items = itemsOfPass(pass)
  const failed = currentSteps(state).filter((each) => hasFailed(each) && isPassFor(each.scope, items))
  if (!failed.every((each) => hasPlainlyFailed(state, each)) || refusalOfDrop(state, stepRun, items.at(-1)?.name))
    return undefined
  if (pass.group.passes.filter((each) => dropOf(state, each)).length >= pass.group.tolerance) return undefined
  return { type: 'dropped', slot: stepRun.key, items }
}

/** Whether a cell of the step itself has failed, which nobody stopped, and all of its cells have a known outcome. */
function hasPlainlyFailed({ attempts }: RunState, { phase, parts }: StepRun): boolean {
  const own = parts.flatMap(({ attempt = 0 }) => attempts[attempt - 1] ?? [])
  const isInDoubt = own.some((attempt) => outcomeOf(attempt) === 'unknown' || attempt.result?.interrupted)
  return phase === 'failed' && parts.some(isBroken) && !isInDoubt
}
