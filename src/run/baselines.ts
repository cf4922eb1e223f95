import { variableOf } from '../runbook/plan.ts'
import { inputsBehind, namesReadBy } from './dependencies.ts'
import type { Attempt, RunState, Slot } from './state.ts'

export function keptKey(slot: Slot, part: number): string {
  return `${part} ${slot.key}`
}

/** The attempt whose baseline stands for this `keep` cell: the latest that read the inputs as they are now. */
export function baselineOf(state: RunState, slot: Slot, part: number): Attempt | undefined {
  return state.kept.get(keptKey(slot, part))?.findLast(({ id, cell, values, inputs }) => {
    const changed = state.created.plan.inputs
      .filter(({ name }) => inputs.has(name) && inputs.get(name) !== state.inputs.get(name))
      .map(variableOf)
    if (!changed.length) return true
    const read = inputsBehind(state, slot, namesReadBy([cell], values), id)
    return !changed.some((name) => read.includes(name))
  })
}
