// Where a step stands among its cells and confirmations.
import { isAction, variableOf } from '../../plan/plan.ts'
import { inputsBehind, namesReadBy } from '../actions/dependencies.ts'
import type { Attempt, PartState, RunState, Slot } from '../state/state.ts'

const DONE = new Set<PartState['status']>(['passed', 'attested', 'overridden'])

export function isDone(part: PartState | undefined): boolean {
  return part !== undefined && DONE.has(part.status)
}

/** After a pause, the checks that guard the next action no longer prove anything. */
export function expirePreconditions(slot: Slot): void {
  const { parts } = slot.step
  const next = slot.parts.findIndex((state, index) => !isDone(state) && isActionAt(slot, index))
  for (let index = next - 1; index >= 0 && !isActionAt(slot, index); index--) {
    const [part, state] = [parts[index], slot.parts[index]]
    if (part?.kind === 'cell' && !part.keep && (state?.status === 'passed' || state?.status === 'attested'))
      state.status = 'stale'
  }
}

export function isActionAt(slot: Slot, index: number): boolean {
  const part = slot.step.parts[index]
  return part !== undefined && isAction(part)
}

/** The checks after the last action that would really run again. */
export function recheckableParts(state: RunState, slot: Slot): number[] {
  const lastAction = slot.step.parts.findLastIndex(isAction)
  return slot.step.parts.flatMap((part, index) => {
    if (index <= lastAction || part.kind !== 'cell') return []
    const isKept = part.keep && (slot.parts[index]?.status === 'passed' || baselineOf(state, slot, index))
    return isKept ? [] : [index]
  })
}

export function isBroken({ status }: PartState): boolean {
  return status === 'failed' || status === 'unknown'
}

/** A repayment may have been made by hand, so where none of its cells has failed an override accepts the whole of it. */
export function isWrittenOff(slot: Slot): boolean {
  return slot.scope.debt !== undefined && !slot.parts.some(isBroken)
}

/** Whether the cell has passed, or been ticked by hand. */
export function hasPassed(attempt: Attempt | undefined): boolean {
  return attempt?.result?.outcome === 'passed' || attempt?.result?.outcome === 'attested'
}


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
