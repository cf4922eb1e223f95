// A changed text has to keep each approval in front of what it guards, and must not be able to skip it.
import { chainOf, namesInCondition } from '../../plan/condition.ts'
import {
  approvalOf,
  isAction,
  type Include,
  type Part,
  type Plan,
  type PlanNode,
  type Step,
  type Renamed,
} from '../../plan/plan.ts'
import { idAfter } from '../../plan/renaming.ts'
import { namesIn } from '../../plan/template.ts'

/** A cell or a confirmation, with all that decides whether and how often it is reached. */
interface Placed {
  part: Part
  /** The id that its step has in the new text. */
  id: string
  step: Step
  /** Each thing that can skip it, as text that is equal for equal conditions. */
  conditions: string[]
  /** The lists of the loops around it. */
  lists: string[]
}

/** Returns why the new text is refused, if it weakens an approval. */
export function weakenedApproval(before: Plan, after: Plan, renamed: Renamed): string | undefined {
  const [old, now] = [placedIn(before, renamed), placedIn(after, {})]
  for (const approval of old.filter(({ part }) => approvalOf(part))) {
    const needed = signaturesUpTo(old, approval)
    const kept = now.find(
      (each) => each.id === approval.id && approvalOf(each.part) && signaturesUpTo(now, each) >= needed,
    )
    const demand =
      kept && JSON.stringify(kept.step.when) === JSON.stringify(approval.step.when)
        ? demandOn(sidesOf(old, approval), sidesOf(now, kept))
        : 'keep it, with its when= and no fewer signatures'
    if (demand) return `Step "${approval.step.id}" needs an approval, so the new text has to ${demand}.`
  }
  return undefined
}

function placedIn(plan: Plan, renamed: Renamed, body = plan.body, around: PlanNode[] = []): Placed[] {
  return body.flatMap((node) => {
    const holders = [...around, node]
    if (node.kind !== 'step') return placedIn(plan, renamed, node.body, holders)
    const conditions = holders.flatMap((holder, depth) => conditionsOf(plan, holder, holders.slice(0, depth)))
    const lists = around.flatMap((holder) => (holder.kind === 'loop' ? holder.of : []))
    return node.parts.map((part) => ({ part, id: idAfter(renamed, node.id), step: node, conditions, lists }))
  })
}

function conditionsOf(plan: Plan, node: PlanNode, around: PlanNode[]): string[] {
  const tests: unknown[] = chainOf(node.when)
  if (node.kind === 'loop' && node.allowEmpty) tests.push(node.of)
  // A condition means something else once an include, a loop or `env` gives other values to the names that it reads.
  const names = new Set(chainOf(node.when).flatMap(namesInCondition))
  if (node.kind === 'loop') names.add(node.of)
  const given = around.toReversed().flatMap((holder) => {
    if (holder.kind === 'include') return givenBy(holder, names)
    return holder.kind === 'loop' && names.has(holder.item) ? [[holder.item, holder.of]] : []
  })
  given.push(...givenBy({ inputs: [], bindings: {}, env: plan.env }, names))
  return tests.map((test) => JSON.stringify([node.kind, test, given]))
}

/** Lists what is given to these names. It adds the names that those values read, for whatever stands further out. */
function givenBy(
  { inputs, bindings, env = {} }: Pick<Include, 'inputs' | 'bindings' | 'env'>,
  names: Set<string>,
): unknown[] {
  return [...names].flatMap((name) => {
    const ways = [bindings[name], env[name], inputs.find((input) => input.name === name)?.default]
    for (const source of ways.flatMap((template) => namesIn(template ?? ''))) names.add(source)
    return ways.some((way) => way !== undefined) ? [[name, ...ways]] : []
  })
}

function signaturesUpTo(all: Placed[], last: Placed): number {
  return all
    .slice(0, all.indexOf(last) + 1)
    .reduce((sum, { id, part }) => sum + (id === last.id ? (approvalOf(part)?.count ?? 0) : 0), 0)
}

interface Sides {
  approval: Placed
  above: Placed[]
  below: Placed[]
}

function sidesOf(all: Placed[], approval: Placed): Sides {
  const at = all.indexOf(approval)
  return { approval, above: all.slice(0, at), below: all.slice(at + 1) }
}

function demandOn(old: Sides, now: Sides): string | undefined {
  if (now.approval.conditions.some((condition) => !old.approval.conditions.includes(condition)))
    return 'put it under no new or changed condition, on a loop or an include either'
  if (old.approval.lists.some((list) => !now.approval.lists.includes(list)))
    return 'keep it in its loop, where it is asked for each item'
  if (hasActionMovedAbove(old, now)) return 'keep it ahead of the actions that it guards'
  return hasActionEscaped(old, now) ? 'keep the actions that it guards under the same conditions as itself' : undefined
}

function actionsIn(placed: Placed[]): Placed[] {
  return placed.filter(({ part }) => isAction(part))
}

function codeOf({ part }: Placed): string | undefined {
  return part.kind === 'cell' ? part.code.trim() : undefined
}

function hasActionMovedAbove(old: Sides, now: Sides): boolean {
  const grows = (side: 'above' | 'below', counts: (each: Placed) => boolean): number =>
    now[side].filter(counts).length - old[side].filter(counts).length
  const acts = ({ part }: Placed): boolean => isAction(part)
  // An action that was edited as it moved is known only by its step, or by there being one more above and one fewer below.
  if (grows('above', acts) > 0 && grows('below', acts) < 0) return true
  return [old.approval, ...actionsIn(old.below)].some(
    (guarded) =>
      grows('above', (each) => acts(each) && each.id === guarded.id) > 0 ||
      (acts(guarded) && grows('above', (each) => codeOf(each) === codeOf(guarded)) > 0),
  )
}

/** Whether an action that was skipped whenever the approval was can now run without it. */
function hasActionEscaped(old: Sides, now: Sides): boolean {
  return now.approval.conditions.some((condition) => {
    const split = ({ below }: Sides): Partial<Record<'under' | 'free', Placed[]>> =>
      Object.groupBy(actionsIn(below), ({ conditions }) => (conditions.includes(condition) ? 'under' : 'free'))
    const [{ under = [], free = [] }, { under: stillUnder = [], free: nowFree = [] }] = [split(old), split(now)]
    const isLike = (one: Placed, other: Placed): boolean => one.id === other.id || codeOf(one) === codeOf(other)
    const likes = (all: Placed[], action: Placed): number => all.filter((each) => isLike(each, action)).length
    return (
      (stillUnder.length < under.length && nowFree.length > free.length) ||
      under.some((action) => likes(nowFree, action) > likes(free, action))
    )
  })
}
