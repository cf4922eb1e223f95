// Which items have been set aside. An item stays aside in a later loop over the same list, or with the same variable.
import type { Loop } from '../../plan/plan.ts'
import type { Item } from './events.ts'
import type { Act, Drop, Group, RunState, Scope, StepRun } from './state.ts'

/** The items of this pass and of the passes around it, outermost first. */
export function itemsOfPass({ group, item: value }: Scope): Item[] {
  if (!group) return []
  const { node, scope } = group
  const own = node.kind === 'loop' && value !== undefined ? [{ name: node.item, of: node.of, value }] : []
  return [...itemsOfPass(scope), ...own]
}

export function goesOver(loop: Pick<Loop, 'item' | 'of'>, { name, of }: Item): boolean {
  return loop.item === name || loop.of === of
}

/** Whether this is a pass for all of these items, or lies in one. */
export function isPassFor(scope: Scope, items: Item[]): boolean {
  const own = itemsOfPass(scope)
  return items.every((item) =>
    own.some(({ name, of, value }) => value === item.value && goesOver({ item: name, of }, item)),
  )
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
  if (!state.drops.size) return undefined
  return itemsOfPass(scope)
    .flatMap(({ value }) => state.drops.get(value) ?? [])
    .find((drop) => holds(state, drop) && isPassFor(scope, drop.items))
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
