// The one place that says which requests are allowed. The runner enforces it, and pages ask it what to offer.
import { decisionOf, isBranching, isByPerson } from '../../plan/branches.ts'
import { isEvidence } from '../../plan/evidence-cells.ts'
import { cautionOf } from '../../plan/plain.ts'
import { pointOfNoReturnAfter } from '../actions/acts.ts'
import { runningContingency, symptomNamed } from '../progress/contingencies.ts'
import { describeHandOff } from '../progress/hand-off.ts'
import { lockWayOf } from '../progress/lock.ts'
import { goesOnAfterRecheck } from '../progress/edited.ts'
import { isActionAt, isBroken, isWrittenOff, recheckableParts } from '../progress/parts.ts'
import { currentSteps, hasFailed, isFinished, statusOf } from '../progress/status.ts'
import { openRollbacks, rollbacksInOneGo, undoingFor } from '../progress/undoing.ts'
import type { Request, StepRequest } from '../protocol/messages.ts'
import type { Actor } from '../state/events.ts'
import type { Act, RunState, StepRun } from '../state/state.ts'
import { turnOf } from '../state/tree.ts'
import { describeUndone, isPassFor, undoneActBefore } from '../state/drops.ts'
import { refusalOfAgent } from './agents.ts'
import { refusalOfChange } from './changing-inputs.ts'
import { refusalOfDrop, refusalOfItems } from './dropping.ts'
import { refusalOfCaseByHand } from './guarded-cases.ts'
import { refusalAtNever, refusalOfShellAtNever } from './no-override.ts'

const STEP_IS_RUNNING = 'A step is running. Wait for it, or stop it.'
const SYMPTOM_IS_RUNNING = 'A symptom’s cell is running. Wait for it, or stop it.'
const LONGEST_NOTE = 10_000
const MOVED_ON = 'The run has moved on since you last saw it. Look again first.'

/** Returns a sentence that says why the request is refused, or undefined if it is allowed. Without `by`, a person asks. */
export function refusalOf(state: RunState, request: Request, busy: boolean, by?: Actor): string | undefined {
  const ofAgent = by && refusalOfAgent(state, request, by)
  if (ofAgent) return ofAgent
  if (request.type === 'stop' || request.type === 'signal')
    return busy || state.running.size ? undefined : 'Nothing is running.'
  if (state.handOff) return request.type === 'hand-off' ? undefined : describeHandOff(state)
  if (request.type === 'note') return refusalOfNote(request.text)
  if (isFinished(state)) return 'This run is over. Start a new one.'
  if (request.type === 'check-lock') return undefined
  if (request.type === 'lock') return refusalOfLockWay(state, request)
  if (request.type === 'symptom') return refusalOfSymptom(state, request, busy)
  if (busy) return STEP_IS_RUNNING
  if (request.type === 'hand-off') return refusalOfHandOff(state, request.note)
  if (request.type === 'inputs') return refusalOfChange(state, request)
  if (request.type === 'accept-shell') {
    if (state.running.size) return SYMPTOM_IS_RUNNING
    if (!request.reason.trim()) return 'Give a reason, for the record.'
    return (request.isForRollback ? undefined : refusalOfShellAtNever(state)) ?? refusalOfChange(state, request)
  }
  if (request.type === 'replace-folder') return undefined
  if (request.type === 'abort' || request.type === 'rollback' || request.type === 'roll-back-all') {
    if (state.running.size) return SYMPTOM_IS_RUNNING
    if (request.seen < state.lastDecision) return MOVED_ON
    if (request.type === 'abort') return undefined
    const ofItems = request.items && refusalOfItems(state, request.items)
    if (ofItems) return ofItems
    const [first] = request.type === 'rollback' ? [request] : rollbacksOf(state, request)
    return first ? refusalOfRollback(state, first) : 'No rollback is left that can run without a reason of its own.'
  }
  if (state.isAborting) return 'A step has been rolled back, so this run cannot go on. Finish aborting it.'
  if (request.type === 'reload') {
    if (state.running.size) return SYMPTOM_IS_RUNNING
    if (request.seen < state.lastDecision) return MOVED_ON
    return request.from && refusalOf(state, { type: 'from', ...request.from, seen: request.seen }, busy)
  }

  const stepRun = state.stepRuns.get(request.key)
  if (!stepRun) return `This run has no step "${request.key}".`
  if (statusOf(state, stepRun) === 'locked') {
    return `Step "${stepRun.key}" is locked: it waits for step "${currentSteps(state)[0]?.key}".`
  }
  if (request.seen < state.lastDecision) return MOVED_ON
  if (request.type === 'from') return refusalOfGoingBack(state, stepRun, request)
  if (!currentSteps(state).includes(stepRun))
    return `Step "${stepRun.key}" is already ${stepRun.phase}. Go back to repeat it.`
  return subjectsOf(state, request)
    .map((subject) => refusalAtCurrentStep(state, subject, request))
    .find(Boolean)
}

function refusalOfHandOff({ created, running }: RunState, note = ''): string | undefined {
  if (created.rehearsal || created.check || created.recording)
    return 'Only a real run can be handed off, and none that records a rehearsal.'
  if (running.size) return SYMPTOM_IS_RUNNING
  return note.trim() ? refusalOfNote(note) : undefined
}

function refusalOfNote(text: string): string | undefined {
  if (text.length > LONGEST_NOTE) return `A note may have ${LONGEST_NOTE} characters, and this one has ${text.length}.`
  return text.trim() ? undefined : 'The note is empty.'
}

/** The steps that a request is about: the one that it names, and perhaps the others of its batch that have failed. */
export function subjectsOf(state: RunState, request: StepRequest): StepRun[] {
  const isForBatch = 'batch' in request && request.batch === true
  // One try of a guard may have failed the whole batch, which is then no matter for each item by itself.
  const guard = ['recheck', 'override'].includes(request.type) && state.stepRuns.get(request.key)?.failedGuard
  return currentSteps(state).filter(
    (stepRun) =>
      stepRun.key === request.key ||
      (((isForBatch && hasFailed(stepRun)) || (guard && stepRun.failedGuard === guard)) &&
        (request.type === 'drop' || !undoneActBefore(state, stepRun))),
  )
}

/** The rollbacks that one request for all of them stands for, in their order. */
export function rollbacksOf(
  state: RunState,
  { items, pastIrreversible, seen }: Extract<Request, { type: 'roll-back-all' }>,
): Extract<Request, { type: 'rollback' }>[] {
  const open = openRollbacks(state, items)
  return (pastIrreversible?.trim() ? open : rollbacksInOneGo(open)).map(({ act, pointOfNoReturn }) => ({
    ...{ type: 'rollback', key: act.stepRun.key, act: act.id, items, seen },
    pastIrreversible: pointOfNoReturn && pastIrreversible,
  }))
}

function refusalOfGoingBack(
  state: RunState,
  stepRun: StepRun,
  request: Extract<Request, { type: 'from' }>,
): string | undefined {
  if (stepRun.scope.debt)
    return `Step "${stepRun.key}" pays a debt after the runbook's end. Go back to one of the runbook's steps.`
  const act = pointOfNoReturnAfter(state, turnOf(stepRun))
  return (
    refusalAtPointOfNoReturn(act, `going back to step "${stepRun.key}"`, request.pastIrreversible) ??
    refusalOfChange(state, request, stepRun)
  )
}

function refusalAtCurrentStep(state: RunState, stepRun: StepRun, request: StepRequest): string | undefined {
  const { key, question } = stepRun
  const failed = hasFailed(stepRun) ? stepRun : currentSteps(state).find(hasFailed)
  switch (request.type) {
    case 'run':
      if (question?.kind === 'debt') return `${question.text} Have it done now, or override it with a reason.`
      return failed && `Step "${failed.key}" is ${failed.phase}. Run it again, recheck it, go back, or override it.`
    case 'skip':
      if (state.created.check) return undefined
      if (!state.created.plan.isPlain)
        return 'Only a step of plain Markdown can be skipped. A runbook’s steps are its gates.'
      return stepRun.parts.some(({ attempt }) => attempt !== undefined)
        ? `Step "${key}" has run, so it cannot be called skipped. Override it, with a reason.`
        : undefined
    case 'choose':
      if (question?.kind !== 'choice') return `Step "${key}" is not waiting for this choice.`
      return request.onHost && !cautionOf(stepRun.step).promptHost ? `Step "${key}" names no host.` : undefined
    case 'case':
      return refusalOfCase(state, stepRun, request)
    case 'attest':
      return question?.kind === 'attest' && question.part === request.part
        ? undefined
        : `Step "${key}" is not waiting for this confirmation.`
    case 'approve':
      return question?.kind === 'approve' ? undefined : `Step "${key}" is not waiting for an approval.`
    case 'type':
      if (question?.kind !== 'type') return `Step "${key}" is not waiting for typed text.`
      return request.text === question.text ? undefined : `That is not the text. Type "${question.text}" exactly.`
  }
  if (question?.kind === 'approve') return `Step "${key}" waits for an approval, and only a signature gives that.`
  if (failed !== stepRun && question?.kind !== 'debt') return `Step "${key}" has not failed.`
  if (request.type === 'drop')
    return (
      refusalOfDrop(state, stepRun, request.loop) ??
      (request.reason.trim() ? undefined : 'A drop needs a reason, for the record.')
    )
  const undone = undoneActBefore(state, stepRun)
  if (undone) return describeUndone(undone)
  const never = refusalAtNever(state, stepRun, request)
  if (never) return never
  const awaitsJudging = stepRun.parts.some(({ isToBeJudged }) => isToBeJudged)
  if ((stepRun.mustRerun || (awaitsJudging && state.isPasted)) && request.type !== 'rerun')
    return `Step "${key}" has changed where it had already acted. Run it again, or go back.`
  if (awaitsJudging && request.type === 'override')
    return `Step "${key}" has an edited expect block that has not been judged yet. Recheck it first.`
  if (request.type === 'recheck') return goesOnAfterRecheck(stepRun) ? undefined : refusalOfRecheck(state, stepRun)
  if (request.type === 'override') return refusalOfOverride(stepRun, request.reason)
  return undefined
}

function refusalOfCase(
  { created }: RunState,
  { key, step, question }: StepRun,
  { id, reason }: Extract<Request, { type: 'case' }>,
): string | undefined {
  const decision = decisionOf(step)
  if (!decision) return `Step "${key}" is no <Choose>.`
  const ids = decision.cases.map((each) => each.id)
  if (!ids.includes(id)) return `"${key}" has no case "${id}". Its cases are: ${ids.join(', ')}.`
  if (isByPerson(decision))
    return question?.kind === 'case' ? undefined : `Step "${key}" is not waiting for this choice.`
  return reason?.trim()
    ? refusalOfCaseByHand(created.plan, step, id)
    : `The values decide "${key}", so taking a case by hand needs a reason, for the record.`
}

function refusalOfRecheck(state: RunState, stepRun: StepRun): string | undefined {
  if (!stepRun.values) return `Step "${stepRun.key}" never started, so there is nothing to recheck.`
  if (stepRun.parts.some(({ attempt }, index) => isActionAt(stepRun, index) && attempt === undefined)) {
    return `An action of step "${stepRun.key}" never started, so its checks would prove nothing. Run the step again.`
  }
  const isProof = (index: number): boolean => !isEvidence(stepRun.step.parts[index])
  if (!recheckableParts(state, stepRun).some(isProof))
    return `Step "${stepRun.key}" has no check after its last action.`
  return undefined
}

function refusalOfOverride(stepRun: StepRun, reason: string): string | undefined {
  if (isBranching(stepRun.step)) return `Step "${stepRun.key}" has no cell to accept.`
  if (
    stepRun.phase === 'failed' &&
    !stepRun.parts.some(isBroken) &&
    !isWrittenOff(stepRun) &&
    !stepRun.isEdited &&
    !stepRun.failedGuard
  ) {
    return `No cell of step "${stepRun.key}" failed, so there is none to accept. Go back and put the value right.`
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
function refusalOfSymptom(
  state: RunState,
  request: Extract<Request, { type: 'symptom' }>,
  busy: boolean,
): string | undefined {
  const stepRun = state.stepRuns.get(request.key)
  const symptom = stepRun && symptomNamed(state, stepRun, request.symptom)
  if (!stepRun || !symptom?.parts[request.part ?? (symptom.isEvidence ? 0 : -1)])
    return `Step "${request.key}" has no symptom "${request.symptom}" with such a cell.`
  if (busy && (symptom.section === 'rollback' || state.isAborting)) return STEP_IS_RUNNING
  if (symptom.isEvidence && (stepRun.phase === 'skipped' || !stepRun.values))
    return `Step "${stepRun.key}" has not begun.`
  if (statusOf(state, stepRun) === 'locked') return `Step "${stepRun.key}" is locked, and so are its symptoms.`
  if (state.created.lock !== undefined && !state.hasLock && !state.isLockWaived && !state.isPasted)
    return state.lockProblem?.text ?? `This run does not hold the lock ${state.created.lock} yet.`
  if (runningContingency(state)) return 'Another cell of a symptom or a rollback is running. Wait for it, or stop it.'
  return request.seen < state.lastContingency
    ? 'Such a cell has been run since you last saw the run. Look again first.'
    : undefined
}

function refusalOfRollback(state: RunState, request: Extract<Request, { type: 'rollback' }>): string | undefined {
  const offer = undoingFor(state, request)
  if (!offer || offer.status === 'no rollback' || !isPassFor(offer.act.stepRun.scope, request.items ?? []))
    return `Step "${request.key}" has no rollback, or has started no action.`
  if (offer.status === 'passed') return `Step "${request.key}" has been rolled back already.`
  const wish = `rolling back step "${request.key}"`
  const barred = refusalAtPointOfNoReturn(offer.pointOfNoReturn, wish, request.pastIrreversible)
  if (barred) return barred
  return request.seen < state.lastContingency
    ? 'A rollback has been run since you last saw the run. Look again first.'
    : undefined
}

function refusalAtPointOfNoReturn(act: Act | undefined, wish: string, reason = ''): string | undefined {
  if (!act || reason.trim()) return undefined
  return `Step "${act.stepRun.key}" is irreversible and has acted, so ${wish} takes a reason, for the record.`
}
