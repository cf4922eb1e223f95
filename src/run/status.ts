import { preview } from '../runbook/template.ts'
import { runningAside } from './asides.ts'
import { currentSlots, reachedRepayments } from './frontier.ts'
import { lookupFor } from './lookup.ts'
import type { RunState, RunStatus, Slot, StepStatus } from './state.ts'
import { scopesAround, slotsIn } from './tree.ts'

/** Every pass through every step, in order. A loop that has not been entered counts as one pass. */
export function slotsOf(state: RunState): Slot[] {
  return [...state.root.children.flatMap(slotsIn), ...reachedRepayments(state)]
}

export function statusOf(state: RunState, slot: Slot): StepStatus {
  // A pasted step is under way for as long as it is current, but nothing runs until its reader copies a cell.
  if (state.isPasted && slot.phase === 'running' && !slot.parts.some(({ status }) => status === 'running'))
    return 'waiting'
  if (slot.phase !== 'idle') return slot.phase
  return !state.isAborted && currentSlots(state).includes(slot) ? 'waiting' : 'locked'
}

export function runStatus(state: RunState): RunStatus {
  if (state.isAborted) return 'aborted'
  if (runningAside(state)?.aside?.kind === 'rollback') return 'running'
  const phases = currentSlots(state).map((slot) => (slot.phase === 'idle' ? 'waiting' : statusOf(state, slot)))
  if (!phases.length) return 'passed'
  return (['running', 'unknown', 'failed'] as const).find((phase) => phases.includes(phase)) ?? 'waiting'
}

export function isFinished(state: RunState): boolean {
  return ['passed', 'aborted'].includes(runStatus(state))
}

/** The item of each loop around this step, outermost first. */
export function itemsOfSlot(slot: Slot): string[] {
  return scopesAround(slot).flatMap(({ item }) => item ?? [])
}

export function titleOf(state: RunState, slot: Slot): string {
  const { title } = slot.step
  return title.includes('${') ? preview(title, lookupFor(state, slot)) : title
}
