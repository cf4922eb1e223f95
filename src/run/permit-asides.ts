import { runningAside, troublesAt } from './asides.ts'
import type { Act, RunState } from './state.ts'
import { statusOf } from './status.ts'
import { undoingFor } from './undoing.ts'
import type { Request } from './wire.ts'

/** A symptom's cells may run beside a step, but never as a way round a gate or a lock. */
export function refusalOfTrouble(state: RunState, request: Extract<Request, { type: 'trouble' }>): string | undefined {
  const slot = state.slots.get(request.slot)
  const trouble = slot && troublesAt(state, slot).find(({ id }) => id === request.trouble)
  if (!slot || !trouble?.parts[request.part])
    return `Step "${request.slot}" has no symptom "${request.trouble}" with such a cell.`
  if (statusOf(state, slot) === 'locked') return `Step "${slot.key}" is locked, and so are its symptoms.`
  if (state.created.lock !== undefined && !state.hasLock && !state.isLockWaived && !state.isPasted)
    return state.lockTrouble?.text ?? `This run does not hold the lock ${state.created.lock} yet.`
  if (runningAside(state)) return 'Another cell of a symptom or a rollback is running. Wait for it, or stop it.'
  return request.seen < state.lastAside
    ? 'Such a cell has been run since you last saw the run. Look again first.'
    : undefined
}

export function refusalOfRollback(
  state: RunState,
  request: Extract<Request, { type: 'rollback' }>,
): string | undefined {
  const offer = undoingFor(state, request)
  if (!offer || offer.status === 'no rollback')
    return `Step "${request.slot}" has no rollback, or has started no action.`
  if (offer.status === 'passed') return `Step "${request.slot}" has been rolled back already.`
  const barred = refusalAtPointOfNoReturn(
    offer.pointOfNoReturn,
    `rolling back step "${request.slot}"`,
    request.pastIrreversible,
  )
  if (barred) return barred
  return request.seen < state.lastAside
    ? 'A rollback has been run since you last saw the run. Look again first.'
    : undefined
}

export function refusalAtPointOfNoReturn(act: Act | undefined, wish: string, reason = ''): string | undefined {
  if (!act || reason.trim()) return undefined
  return `Step "${act.slot.key}" is irreversible and has acted, so ${wish} takes a reason, for the record.`
}
