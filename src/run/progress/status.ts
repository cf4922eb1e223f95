import { preview } from '../../plan/template.ts'
import { repaymentsOf } from '../actions/debts.ts'
import { lookupFor } from '../state/lookup.ts'
import type { Group, RunState, RunStatus, Scope, Slot, StepStatus } from '../state/state.ts'
import { scopesAround, slotsIn } from '../state/tree.ts'
import { runningAside } from './contingencies.ts'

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
  const slots = slotsAtCursors([state.root])
  if (slots.length) return slots.sort((a, b) => urgencyOf(b) - urgencyOf(a))
  return repaymentsOf(state)
    .filter((slot) => !isSettled(slot))
    .slice(0, 1)
}

/** Repayments show only once the runbook's own steps are settled, since one of those may yet pay. */
export function reachedRepayments(state: RunState): Slot[] {
  return slotsAtCursors([state.root]).length ? [] : repaymentsOf(state)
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
function scopesBehind(scopes: Scope[]): Scope[] {
  const unfinished = scopes.filter(({ children, cursor }) => cursor < children.length)
  return lowest(unfinished, ({ cursor }) => cursor)
}

/** The loops at these scopes' cursors that are in the earliest round, and that round's passes. */
function roundAt(scopes: Scope[]): { groups: Group[]; passes: Scope[] } {
  const unfinished = nodesAt(scopes).filter(
    (node): node is Group => node.kind === 'group' && node.cursor < node.passes.length,
  )
  const groups = lowest(unfinished, ({ cursor, width }) => cursor / width)
  return { groups, passes: groups.flatMap(({ passes, cursor, width }) => passes.slice(cursor, cursor + width)) }
}

function nodesAt(scopes: Scope[]): Scope['children'] {
  return scopes.flatMap(({ children, cursor }) => children[cursor] ?? [])
}

function slotsAtCursors(scopes: Scope[]): Slot[] {
  const behind = scopesBehind(scopes)
  const { passes } = roundAt(behind)
  if (passes.length) return slotsAtCursors(passes)
  return nodesAt(behind).filter((node): node is Slot => node.kind === 'slot' && !isSettled(node))
}

/** Moves each cursor past what is settled, so that finding the current steps costs the same however long the run is. */
export function advanceCursors({ root }: RunState): void {
  const isFinished = (scopes: Scope[]): boolean => {
    for (let behind; (behind = scopesBehind(scopes)).length;) {
      for (let round; (round = roundAt(behind)).groups.length;) {
        if (!isFinished(round.passes)) return false
        for (const group of round.groups) group.cursor += group.width
      }
      if (slotsAtCursors(behind).length) return false
      for (const scope of behind) scope.cursor++
    }
    return true
  }
  isFinished([root])
}

export function lowest<T>(things: T[], measure: (thing: T) => number): T[] {
  const least = Math.min(...things.map(measure))
  return things.filter((thing) => measure(thing) === least)
}

/** The outermost loop that has to be entered before this step has an item. */
export function groupToEnter(slot: Slot): Group | undefined {
  return scopesAround(slot).find(({ group }) => group && !group.entry)?.group
}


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
