// Which items have been set aside. An item stays aside in a later loop over the same list, or with the same variable.
import type { Include, Loop } from '../../plan/plan.ts'
import type { Item } from './events.ts'
import type { Act, Drop, Group, RunState, Scope, StepRun } from './state.ts'
import { includesAround } from './tree.ts'

/** The variable of a loop's list, by the name that it has outside the includes that only pass it on. */
export function listOf({ of }: Loop, around: Include[]): string {
  return around.reduceRight((name, { bindings }) => /^\$\{(\w+)\}$/.exec(bindings[name] ?? '')?.[1] ?? name, of)
}

export function itemOf(group: Group, loop: Loop, value: string): Item {
  return { name: loop.item, of: listOf(loop, includesAround(group)), value }
}

/** The items of this pass and of the passes around it, outermost first. */
export function itemsOfPass({ group, item: value }: Scope): Item[] {
  if (!group) return []
  const { node, scope } = group
  const own = node.kind === 'loop' && value !== undefined ? [itemOf(group, node, value)] : []
  return [...itemsOfPass(scope), ...own]
}

/** Whether the two are items of the same list, or of the same variable. */
export function areOfOneKind(one: Omit<Item, 'value'>, other: Omit<Item, 'value'>): boolean {
  return one.name === other.name || one.of === other.of
}

/** Whether this is a pass for all of these items, or lies in one. */
export function isPassFor(scope: Scope, items: Item[]): boolean {
  const own = itemsOfPass(scope)
  return items.every((item) => isAmong(own, item))
}

function isAmong(items: Item[], item: Item): boolean {
  return items.some((each) => each.value === item.value && areOfOneKind(each, item))
}

/** Whether the passes of these items have this item, or no loop of its kind. */
export function fits(around: Item[], item: Item): boolean {
  return isAmong(around, item) || !around.some((each) => areOfOneKind(each, item))
}

/** A drop holds until the run goes back over it. */
function holds({ stepRuns }: RunState, { stepRun }: Drop): boolean {
  return stepRuns.get(stepRun.key) === stepRun
}

export function dropsOf(state: RunState): Drop[] {
  return [...state.drops.values()].flat().filter((drop) => holds(state, drop))
}

/** The drop that has set aside this pass's item, or that of a pass around it. */
export function dropOf(state: RunState, scope: Scope): Drop | undefined {
  return state.drops.size ? dropFor(state, itemsOfPass(scope)) : undefined
}

/** An item that an inner loop has dropped is also left out by a loop that stands outside the outer one. */
export function dropFor(state: RunState, own: Item[]): Drop | undefined {
  const isFor = ({ items }: Drop): boolean =>
    items.every((item, at) => (at === items.length - 1 ? isAmong(own, item) : fits(own, item)))
  return own.flatMap(({ value }) => state.drops.get(value) ?? []).find((drop) => holds(state, drop) && isFor(drop))
}

/** An act of this step's item whose rollback has started. The steps after that act cannot rely on it any more. */
export function undoneActBefore({ undoneForItems }: RunState, { scope }: StepRun | Group): Act | undefined {
  for (const [act, items] of scope.debt ? [] : undoneForItems)
    if (!act.isReplaced && isPassFor(scope, items)) return act
  return undefined
}

export function describeUndone({ stepRun }: Act): string {
  return `Step "${stepRun.key}" has been rolled back, so its item cannot go on. Drop the item, or go back to that step.`
}

export function nameOfItems(items: Item[]): string {
  return items.map(({ value }) => value).join(' ')
}
