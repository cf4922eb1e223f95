// What each event does to a step and its cells.
import type { Cell } from '../../plan/plan.ts'
import { keepInputsOfReplaced } from '../actions/acts.ts'
import { payDebts, prepareRepayment } from '../actions/debts.ts'
import { confirm } from '../progress/confirmations.ts'
import { troublesAt, valuesForAside } from '../progress/contingencies.ts'
import { noteSecret } from '../progress/lost-secrets.ts'
import { expirePreconditions, isBroken, isDone, isWrittenOff, keptKey, recheckableParts } from '../progress/parts.ts'
import type { EventOf, RunEvent } from '../state/events.ts'
import { valuesBefore, valuesOf } from '../state/lookup.ts'
import type { Attempt, PartState, RunState, Slot } from '../state/state.ts'
import { resetFrom, resetSlot, turnOf } from '../state/tree.ts'
import { withChanges, type Changes, type Values } from '../state/values.ts'
import { reload } from './reload.ts'

export function applyToSlot(state: RunState, slot: Slot, event: Extract<RunEvent, { slot: string }>): void {
  switch (event.type) {
    case 'step-started':
      slot.values = valuesBefore(state, slot)
      return proceed(state, slot)
    case 'step-skipped':
      slot.values = valuesBefore(state, slot)
      return halt(slot, 'skipped', event.reason)
    case 'step-failed':
      return halt(slot, 'failed', event.message)
    case 'step-paused':
      halt(slot, 'waiting', undefined)
      slot.question = event.question
      return
    case 'step-resumed':
      return proceed(state, slot)
    case 'attested': {
      const part = partAt(slot, event.part)
      Object.assign(part, { status: 'attested', confirmed: confirm(state, slot, part.confirmed, event.anyValue) })
      return proceed(state, slot)
    }
    case 'typed':
      slot.typed = { ...confirm(state, slot, slot.typed, event.anyValue), text: event.text }
      return proceed(state, slot)
    case 'cell-started':
      return startCell(state, slot, event)
    case 'cell-kept': {
      const baselines = state.kept.get(keptKey(slot, event.part))
      const { id, result } = found(
        baselines?.findLast((attempt) => attempt.id === (event.baseline ?? attempt.id)),
        'baseline',
      )
      partAt(slot, event.part).attempt = id
      return passCell(state, slot, event.part, { ...result?.changes, snapshots: undefined })
    }
    case 'rerun':
      if (slot.scope.debt) slot.scope.debt.isAgreed = true
      resetSlot(state, slot)
      for (const act of keepInputsOfReplaced(state)) prepareRepayment(state, act)
      return
    case 'rechecked':
      for (const part of slot.parts.filter(isBroken)) part.status = 'overridden'
      for (const index of recheckableParts(state, slot)) partAt(slot, index).status = 'pending'
      return proceed(state, slot)
    case 'overridden':
      slot.overrideReason = event.reason
      if (isWrittenOff(slot)) for (const part of slot.parts) part.status = 'overridden'
      slot.gapAccepted ||= !slot.parts.some(isBroken)
      for (const part of slot.parts.filter(isBroken)) {
        const changes = state.attempts[(part.attempt ?? 0) - 1]?.result?.changes
        if (changes) slot.values = withChanges(valuesOf(state, slot), changes)
        part.status = 'overridden'
      }
      return proceed(state, slot)
    case 'reopened':
      resetFrom(state, slot)
      // A finished pass of a loop may have run under an earlier text, which must not run again.
      return reload(state, state.created.plan)
    default:
      throw new Error(`an event of type "${(event as RunEvent).type}" does not belong here`)
  }
}

function startCell(state: RunState, slot: Slot, event: EventOf<'cell-started'>): void {
  const cell = cellAt(slot, event.part)
  const values = valuesOf(state, slot)
  addAttempt(state, slot, cell, values, event)
  Object.assign(partAt(slot, event.part), { status: 'running', attempt: event.attempt })
  if (cell.verify || slot.act) return
  slot.act = { id: event.attempt, slot, before: values, turn: turnOf(slot), isReplaced: false }
  state.acts.push(slot.act)
  if (slot.step.owes !== undefined) state.unpaid.add(slot.act)
  // A repayment that owes a step in its turn has no step after it either.
  if (slot.scope.debt) prepareRepayment(state, slot.act)
}

export function startAside(state: RunState, event: EventOf<'aside-started'>): void {
  const { beside, trouble, part } = event
  const isRollback = trouble === undefined
  const act = isRollback
    ? state.acts.findLast(({ id, slot }) => slot.key === beside && id === (event.act ?? id))
    : undefined
  const slot = found(isRollback ? act?.slot : state.slots.get(beside), `step ${beside}`)
  const name = `cell ${part} beside step ${beside}`
  const aside = found(isRollback ? slot.step.rollback : troublesAt(state, slot).find(({ id }) => id === trouble), name)
  const values = valuesForAside(state, slot, aside, part)
  Object.assign(addAttempt(state, slot, found(aside.parts[part], name), values, event), { aside, act })
  state.isAborting ||= isRollback
}

function addAttempt(
  state: RunState,
  slot: Slot,
  cell: Cell,
  values: Values,
  event: EventOf<'cell-started' | 'aside-started'>,
): Attempt {
  const { attempt: id, part, lane, host, at } = event
  if (id !== state.attempts.length + 1) throw new Error(`attempt ${id} is out of order`)
  const { inputs } = state
  const attempt = {
    id,
    slot: slot.key,
    step: slot.step,
    part,
    cell,
    values,
    inputs,
    lane,
    host,
    troubles: [],
    startedAt: at,
  }
  state.attempts.push(attempt)
  state.running.add(attempt)
  return attempt
}

export function attemptAt(state: RunState, id: number): Attempt {
  return found(state.attempts[id - 1], `attempt ${id}`)
}

export function endCell(state: RunState, event: EventOf<'cell-ended'>): void {
  const attempt = attemptAt(state, event.attempt)
  if (!state.running.delete(attempt)) throw new Error(`attempt ${attempt.id} has ended already`)
  attempt.endedAt = event.at
  attempt.result = event
  if (attempt.aside) return
  const slot = found(state.slots.get(attempt.slot), `step ${attempt.slot}`)
  if (event.outcome === 'failed' || event.outcome === 'unknown') {
    partAt(slot, attempt.part).status = event.outcome
    return halt(slot, event.outcome, event.message)
  }
  const changes = event.changes ?? {}
  const key = keptKey(slot, attempt.part)
  if (attempt.cell.keep) state.kept.set(key, [...(state.kept.get(key) ?? []), attempt])
  // Version 1 had no event for a secret that a cell made.
  for (const name of state.version < 2 ? (state.created.plan.secrets ?? []) : []) {
    if ('withheld' in (changes.variables?.[name] ?? {})) noteSecret(state, attempt, name)
  }
  passCell(state, slot, attempt.part, changes, event.outcome)
}

function passCell(
  state: RunState,
  slot: Slot,
  index: number,
  changes: Changes,
  status: 'passed' | 'attested' = 'passed',
): void {
  const { keep, capture } = cellAt(slot, index)
  slot.values = withChanges(valuesOf(state, slot), changes, keep ? capture : undefined)
  partAt(slot, index).status = status
  proceed(state, slot)
}

export function halt(slot: Slot, phase: Slot['phase'], message: string | undefined): void {
  Object.assign(slot, { phase, message, question: undefined })
}

/** A step settles in the same event as its last part, so no crash can come between the two. */
function proceed(state: RunState, slot: Slot): void {
  if (slot.phase !== 'running') expirePreconditions(slot)
  const has = (status: PartState['status']): boolean => slot.parts.some((part) => part.status === status)
  if (!slot.parts.every(isDone)) halt(slot, 'running', undefined)
  else if (has('overridden') || slot.gapAccepted) halt(slot, 'overridden', overrideMessage(slot))
  else halt(slot, has('attested') ? 'attested' : 'passed', undefined)
  payDebts(state, slot)
}

function overrideMessage({ overrideReason }: Slot): string {
  return overrideReason ?? 'Its action did not pass, but the checks after it did.'
}

function partAt(slot: Slot, index: number): PartState {
  return found(slot.parts[index], `part ${index} of step ${slot.key}`)
}

function cellAt(slot: Slot, index: number): Cell {
  const part = slot.step.parts[index]
  return found(part?.kind === 'cell' ? part : undefined, `cell ${index} of step ${slot.key}`)
}

export function found<T>(thing: T | undefined, name: string): T {
  if (thing === undefined) throw new Error(`there is no ${name}`)
  return thing
}
