import { repaymentsOf } from './debts.ts'
import type { Group, RunState, Scope, Slot } from './state.ts'
import { scopesAround } from './tree.ts'

const SETTLED = new Set<Slot['phase']>(['passed', 'attested', 'overridden', 'skipped'])

export function isSettled(slot: Slot): boolean {
  return SETTLED.has(slot.phase)
}

export function hasFailed({ phase }: Slot): boolean {
  return phase === 'failed' || phase === 'unknown'
}

/**
 * The only steps that may start or go on: everything before them is settled. Empty once the run is complete.
 * In a batch they are one step of several items, and the one that most needs a person comes first.
 */
export function currentSlots(state: RunState): Slot[] {
  const slots = frontierOfScopes([state.root])
  if (slots.length) return slots.sort((a, b) => urgencyOf(b) - urgencyOf(a))
  return repaymentsOf(state)
    .filter((slot) => !isSettled(slot))
    .slice(0, 1)
}

/** Repayments show only once the runbook's own steps are settled, since one of those may yet pay. */
export function reachedRepayments(state: RunState): Slot[] {
  return frontierOfScopes([state.root]).length ? [] : repaymentsOf(state)
}

/** Those of the current steps that need a person as much as the first does. */
export function foremostSlots(state: RunState): Slot[] {
  const slots = currentSlots(state)
  return slots.filter((slot) => urgencyOf(slot) === urgencyOf(slots[0] ?? slot))
}

function urgencyOf(slot: Slot): number {
  if (slot.parts.some(({ status }) => status === 'running')) return 3
  return hasFailed(slot) ? 2 : slot.question ? 1 : 0
}

/** The scopes have the same body, and none goes on to a step before all are done with the last. */
function frontierOfScopes(scopes: Scope[]): Slot[] {
  for (;;) {
    const behind = lowest(
      scopes.filter(({ children, cursor }) => cursor < children.length),
      ({ cursor }) => cursor,
    )
    if (!behind.length) return []
    const nodes = behind.flatMap(({ children, cursor }) => children[cursor] ?? [])
    const groups = nodes.filter((node) => node.kind === 'group')
    const found = groups.length ? frontierOfGroups(groups) : (nodes as Slot[]).filter((slot) => !isSettled(slot))
    if (found.length) return found
    for (const scope of behind) scope.cursor++
  }
}

function frontierOfGroups(groups: Group[]): Slot[] {
  for (;;) {
    const behind = lowest(
      groups.filter(({ passes, cursor }) => cursor < passes.length),
      ({ cursor, width }) => cursor / width,
    )
    if (!behind.length) return []
    const found = frontierOfScopes(behind.flatMap(({ passes, cursor, width }) => passes.slice(cursor, cursor + width)))
    if (found.length) return found
    for (const group of behind) group.cursor += group.width
  }
}

export function lowest<T>(things: T[], measure: (thing: T) => number): T[] {
  const least = Math.min(...things.map(measure))
  return things.filter((thing) => measure(thing) === least)
}

/** The outermost loop that has to be entered before this step has an item. */
export function groupToEnter(slot: Slot): Group | undefined {
  return scopesAround(slot).find(({ group }) => group && !group.entry)?.group
}
