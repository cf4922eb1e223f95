// Where symptoms and rollbacks stand. Their cells are attempts like any other, but they unlock nothing.
import type { Aside, Trouble } from '../../plan/plan.ts'
import { valuesOf } from '../state/lookup.ts'
import { isBroken } from './parts.ts'
import type { Attempt, RunState, Slot } from '../state/state.ts'
import { includesAround } from '../state/tree.ts'
import { type Values, withChanges } from '../state/values.ts'

/** The symptoms that apply at this step: its own, then the whole runbook's. */
export function troublesAt(state: RunState, slot: Slot): Trouble[] {
  return [slot.step, ...includesAround(slot).reverse(), state.created.plan].flatMap(({ troubles }) => troubles ?? [])
}

/** Those that were found in the output of this step's running or failed cell. */
export function matchedTroubles(state: RunState, slot: Slot): Trouble[] {
  const open = slot.parts.filter((part) => part.status === 'running' || isBroken(part))
  const ids = open.flatMap(({ attempt = 0 }) => state.attempts[attempt - 1]?.troubles ?? [])
  return troublesAt(state, slot).filter(({ id }) => ids.includes(id))
}

export function runningAside(state: RunState): Attempt | undefined {
  return [...state.running].find(({ aside }) => aside)
}

/** It goes by name, since a reload gives each symptom and rollback a new object. */
export function isAttemptAt({ aside }: Attempt, { kind, ...named }: Aside): boolean {
  return aside?.kind === kind && (aside.kind === 'rollback' || ('id' in named && aside.id === named.id))
}

/** The latest attempt at each of an aside's cells, for this pass of this step. */
export function attemptsOfAside(state: RunState, slot: Slot, aside: Aside): (Attempt | undefined)[] {
  const own = state.attempts.filter(
    (attempt) => isAttemptAt(attempt, aside) && (attempt.act ? attempt.act === slot.act : attempt.slot === slot.key),
  )
  const start = own.findLastIndex(({ part }) => part === 0)
  // A rollback always runs from its top, whereas a symptom's cells are picked one by one.
  const current = aside.kind === 'rollback' ? own.slice(Math.max(start, 0)) : own
  return aside.parts.map((_, index) => current.findLast(({ part }) => part === index))
}

/** An aside's cell sees its step's values, and what the cells above it in the aside have left. */
export function valuesForAside(state: RunState, slot: Slot, aside: Aside, part: number): Values {
  const earlier = attemptsOfAside(state, slot, aside).slice(0, part)
  return earlier.reduce((values, attempt) => withChanges(values, attempt?.result?.changes), valuesOf(state, slot))
}
