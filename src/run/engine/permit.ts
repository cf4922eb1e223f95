// The one place that says which requests are allowed. The runner enforces it, and pages ask it what to offer.
import { pointOfNoReturnAfter } from '../actions/acts.ts'
import { runningAside, troublesAt } from '../progress/contingencies.ts'
import { lockWayOf } from '../progress/lock.ts'
import { isActionAt, isBroken, isWrittenOff, recheckableParts } from '../progress/parts.ts'
import { currentSlots, hasFailed, isFinished, statusOf } from '../progress/status.ts'
import { undoingFor } from '../progress/undoing.ts'
import type { Request, SlotRequest } from '../protocol/messages.ts'
import type { Act, RunState, Slot } from '../state/state.ts'
import { turnOf } from '../state/tree.ts'
import { refusalOfInputs } from './input-changes.ts'

const MOVED_ON = 'The run has moved on since you last saw it. Look again first.'

/** Why the request is refused, as a sentence; nothing where it is allowed. */
export function refusalOf(state: RunState, request: Request, busy: boolean): string | undefined {
  if (request.type === 'stop' || request.type === 'signal')
    return busy || state.running.size ? undefined : 'Nothing is running.'
  if (isFinished(state)) return 'This run is over. Start a new one.'
  if (request.type === 'check-lock') return undefined
  if (request.type === 'lock') return refusalOfLockWay(state, request)
  if (request.type === 'trouble') return refusalOfTrouble(state, request)
  if (busy) return 'A step is running. Wait for it, or stop it.'
  if (request.type === 'inputs') return refusalOfInputs(state, request.inputs)
  if (request.type === 'replace-folder') return undefined
  if (request.type === 'abort' || request.type === 'rollback') {
    if (state.running.size) return 'A symptom’s cell is running. Wait for it, or stop it.'
    if (request.seen < state.lastDecision) return MOVED_ON
    return request.type === 'rollback' ? refusalOfRollback(state, request) : undefined
  }
  if (state.isAborting) return 'A step has been rolled back, so this run cannot go on. Finish aborting it.'

  const slot = state.slots.get(request.slot)
  if (!slot) return `This run has no step "${request.slot}".`
  if (statusOf(state, slot) === 'locked') {
    return `Step "${slot.key}" is locked: it waits for step "${currentSlots(state)[0]?.key}".`
  }
  if (request.seen < state.lastDecision) return MOVED_ON
  if (request.type === 'from') return refusalOfGoingBack(state, slot, request)
  if (!currentSlots(state).includes(slot)) return `Step "${slot.key}" is already ${slot.phase}. Go back to repeat it.`
  return subjectsOf(state, request)
    .map((subject) => refusalAtCurrentStep(state, subject, request))
    .find(Boolean)
}

/** The steps that a request is about: the one that it names, and perhaps the others of its batch that have failed. */
export function subjectsOf(state: RunState, request: SlotRequest): Slot[] {
  const isForBatch = 'batch' in request && request.batch === true
  return currentSlots(state).filter((slot) => slot.key === request.slot || (isForBatch && hasFailed(slot)))
}

function refusalOfGoingBack(
  state: RunState,
  slot: Slot,
  request: Extract<Request, { type: 'from' }>,
): string | undefined {
  if (slot.scope.debt)
    return `Step "${slot.key}" pays a debt after the runbook's end. Go back to one of the runbook's steps.`
  const act = pointOfNoReturnAfter(state, turnOf(slot))
  return (
    refusalAtPointOfNoReturn(act, `going back to step "${slot.key}"`, request.pastIrreversible) ??
    refusalOfInputs(state, request.inputs ?? {}, slot)
  )
}

function refusalAtCurrentStep(state: RunState, slot: Slot, request: SlotRequest): string | undefined {
  const { key, question } = slot
  const failed = hasFailed(slot) ? slot : currentSlots(state).find(hasFailed)
  switch (request.type) {
    case 'run':
      if (question?.kind === 'debt') return `${question.text} Have it done now, or override it with a reason.`
      return failed && `Step "${failed.key}" is ${failed.phase}. Run it again, recheck it, go back, or override it.`
    case 'skip':
      if (!state.created.plan.isPlain)
        return 'Only a step of plain Markdown can be skipped. A runbook’s steps are its gates.'
      return slot.parts.some(({ attempt }) => attempt !== undefined)
        ? `Step "${key}" has run, so it cannot be called skipped. Override it, with a reason.`
        : undefined
    case 'attest':
      return question?.kind === 'attest' && question.part === request.part
        ? undefined
        : `Step "${key}" is not waiting for this confirmation.`
    case 'type':
      if (question?.kind !== 'type') return `Step "${key}" is not waiting for typed text.`
      return request.text === question.text ? undefined : `That is not the text. Type "${question.text}" exactly.`
  }
  if (failed !== slot && question?.kind !== 'debt') return `Step "${key}" has not failed.`
  if (request.type === 'recheck') return refusalOfRecheck(state, slot)
  if (request.type === 'override') return refusalOfOverride(slot, request.reason)
  return undefined
}

function refusalOfRecheck(state: RunState, slot: Slot): string | undefined {
  if (!slot.values) return `Step "${slot.key}" never started, so there is nothing to recheck.`
  if (slot.parts.some(({ attempt }, index) => isActionAt(slot, index) && attempt === undefined)) {
    return `An action of step "${slot.key}" never started, so its checks would prove nothing. Run the step again.`
  }
  if (!recheckableParts(state, slot).length) return `Step "${slot.key}" has no check after its last action.`
  return undefined
}

function refusalOfOverride(slot: Slot, reason: string): string | undefined {
  if (slot.phase === 'failed' && !slot.parts.some(isBroken) && !isWrittenOff(slot)) {
    return `No cell of step "${slot.key}" failed, so there is none to accept. Go back and put the value right.`
  }
  return reason.trim() ? undefined : 'An override needs a reason, for the record.'
}

function refusalOfLockWay(state: RunState, request: Extract<Request, { type: 'lock' }>): string | undefined {
  if (request.way === lockWayOf(state)) return request.reason.trim() ? undefined : 'Give a reason, for the record.'
  if (request.way === 'retake') return 'This run has not lost a lock.'
  if (state.isLockWaived) return 'This run goes on without its lock already.'
  return 'A run can go on without its lock only while the shared lock is out of reach.'
}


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
