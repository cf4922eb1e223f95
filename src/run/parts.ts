// Where a step stands among its cells and confirmations.
import { isAction } from '../runbook/plan.ts'
import { baselineOf } from './baselines.ts'
import type { Attempt, PartState, RunState, Slot } from './state.ts'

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
