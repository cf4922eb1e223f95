// What each event does to a step and its cells.
import { namesComputed } from '../../plan/assignments.ts'
import { decisionOf, endingOf } from '../../plan/branches.ts'
import { onChosenHost, cautionOf } from '../../plan/plain.ts'
import { approvalOf, type Cell } from '../../plan/plan.ts'
import { markReplaced } from '../actions/acts.ts'
import { doubtedSums, payDebts, prepareRepayment } from '../actions/debts.ts'
import { valuesForCell } from '../progress/cell-values.ts'
import { occasionOf, describeApprovals, signaturesOf } from '../progress/approvals.ts'
import { confirm } from '../progress/confirmations.ts'
import { isRollback, symptomNamed } from '../progress/contingencies.ts'
import { guardNamed } from '../progress/guards.ts'
import { noteSecret } from '../progress/lost-secrets.ts'
import { expirePreconditions, isBroken, isDone, isWrittenOff, keptKey, recheckableParts } from '../progress/parts.ts'
import type { EventOf, RunEvent } from '../state/events.ts'
import { textAt, valuesBefore, valuesOf } from '../state/lookup.ts'
import type { Act, Attempt, PartState, RunState, StepRun } from '../state/state.ts'
import { resetFrom, resetStepRun, turnOf } from '../state/tree.ts'
import { withChanges, type Changes, type Values } from '../state/values.ts'
import { drop } from './drop.ts'
import { endGuardCell } from './guard.ts'
import { halt } from './halt.ts'
import { takeRejudged } from './rejudge.ts'
import { reload } from './reload.ts'

export function applyToStep(state: RunState, stepRun: StepRun, event: Extract<RunEvent, { slot: string }>): void {
  switch (event.type) {
    case 'step-started':
      stepRun.values = valuesBefore(state, stepRun)
      stepRun.contexts = state.contexts
      return proceed(state, stepRun)
    case 'step-skipped':
      stepRun.values = valuesBefore(state, stepRun)
      stepRun.isNotTaken = event.isNotTaken
      return halt(stepRun, 'skipped', event.reason)
    case 'step-chosen':
      stepRun.choice = { key: stepRun.key, promptHost: cautionOf(stepRun.step).promptHost, onHost: event.onHost }
      state.choices.push(stepRun.choice)
      return halt(stepRun, 'idle', undefined)
    case 'case-taken':
      return takeCase(state, stepRun, event)
    case 'ended':
      partAt(stepRun, 0).status = 'passed'
      state.ends.push(stepRun)
      return halt(stepRun, 'ended', textAt(state, stepRun, found(endingOf(stepRun.step), 'ending').text) || undefined)
    case 'dropped':
      return drop(state, stepRun, event)
    case 'step-failed':
      return halt(stepRun, 'failed', event.message, state.seen)
    case 'step-paused':
      halt(stepRun, 'waiting', undefined)
      stepRun.question = event.question
      return
    case 'step-resumed':
      return proceed(state, stepRun)
    case 'attested': {
      const part = partAt(stepRun, event.part)
      Object.assign(part, { status: 'attested', confirmed: confirm(state, stepRun, part.confirmed, event.anyValue) })
      return proceed(state, stepRun)
    }
    case 'approved': {
      const part = partAt(stepRun, event.part)
      part.signed = [...signaturesOf(part, event.request), event]
      part.signedOn = occasionOf(state)
      if (part.signed.length < found(approvalOf(stepRun.step.parts[event.part]), 'approval').count) return
      Object.assign(part, { status: 'attested', confirmed: confirm(state, stepRun, part.confirmed) })
      return proceed(state, stepRun)
    }
    case 'typed':
      stepRun.typed = { ...confirm(state, stepRun, stepRun.typed, event.anyValue), text: event.text }
      return proceed(state, stepRun)
    case 'cell-started':
      return startCell(state, stepRun, event)
    case 'cell-kept': {
      const baselines = state.kept.get(keptKey(stepRun, event.part))
      const baseline = baselines?.findLast((attempt) => attempt.id === (event.baseline ?? attempt.id))
      const { id, result } = found(baseline, 'baseline')
      partAt(stepRun, event.part).attempt = id
      return passCell(state, stepRun, event.part, { ...result?.changes, snapshots: undefined })
    }
    case 'rerun':
      state.contexts = { ...state.contexts, ...stepRun.contexts }
      if (stepRun.scope.debt) stepRun.scope.debt.isAgreed = true
      resetStepRun(state, stepRun)
      for (const act of markReplaced(state)) prepareRepayment(state, act)
      return
    case 'rejudged':
      return takeRejudged(state, stepRun, event)
    case 'rechecked':
      for (const part of stepRun.parts.filter(isBroken)) part.status = 'overridden'
      for (const index of recheckableParts(state, stepRun)) partAt(stepRun, index).status = 'pending'
      return proceed(state, stepRun)
    case 'overridden':
      stepRun.overrideReason = event.reason
      if (stepRun.failedGuard) (stepRun.acceptedGuards ??= []).push(stepRun.failedGuard)
      if (isWrittenOff(stepRun)) for (const part of stepRun.parts) part.status = 'overridden'
      stepRun.gapAccepted ||= !stepRun.parts.some(isBroken)
      for (const part of stepRun.parts.filter(isBroken)) {
        const attempt = state.attempts[(part.attempt ?? 0) - 1]
        // A cell that passed before it was judged again has left its values already.
        const changes = attempt?.firstResult ? undefined : attempt?.result?.changes
        if (changes) stepRun.values = withChanges(valuesOf(state, stepRun), changes)
        part.status = 'overridden'
      }
      return proceed(state, stepRun)
    case 'reopened':
      state.contexts = { ...state.contexts, ...stepRun.contexts }
      resetFrom(state, stepRun)
      // A finished pass of a loop may have run under an earlier text, which must not run again.
      return reload(state, state.created.plan)
    default:
      throw new Error(`an event of type "${(event as RunEvent).type}" does not belong here`)
  }
}

function takeCase(state: RunState, stepRun: StepRun, { id, because, reason, by }: EventOf<'case-taken'>): void {
  const { title } = found(
    decisionOf(stepRun.step)?.cases.find((each) => each.id === id),
    `case ${id}`,
  )
  const status = reason ? 'overridden' : by ? 'attested' : 'passed'
  stepRun.values ??= valuesBefore(state, stepRun)
  stepRun.contexts ??= state.contexts
  stepRun.taken = id
  partAt(stepRun, 0).status = status
  const taken = `“${textAt(state, stepRun, title)}”`
  const who = by?.via === 'flag' ? 'A flag' : by?.user
  halt(stepRun, status, who ? `${who} chose ${taken}${reason ? `: ${reason}` : '.'}` : `Took ${taken}. ${because}`)
}

function startCell(state: RunState, stepRun: StepRun, event: EventOf<'cell-started'>): void {
  const cell = cellAt(stepRun, event.part)
  const values = valuesOf(state, stepRun)
  const attempt = Object.assign(addAttempt(state, stepRun, cell, values, event), {
    contexts: event.contexts,
    realCwd: event.realCwd,
  })
  state.lastAttempts.set(stepRun.key, attempt)
  Object.assign(partAt(stepRun, event.part), { status: 'running', attempt: event.attempt })
  if (event.contexts) state.contexts = { ...event.contexts, ...state.contexts }
  if (cell.verify) return
  stepRun.acceptedGuards = undefined
  const act = stepRun.act ?? startAct(state, stepRun, values, event)
  Object.assign(act.contexts, event.contexts)
  // Until the action reports its values, no rerun is known to have the same.
  act.doubted = doubtedSums(state, act, Object.fromEntries(namesComputed(cell).map((name) => [name, ''])))
}

function startAct(state: RunState, stepRun: StepRun, values: Values, event: EventOf<'cell-started'>): Act {
  stepRun.act = {
    id: event.attempt,
    stepRun,
    before: values,
    given: state.given,
    contexts: {},
    realFolders: new Map(event.realCwd ? [[values.cwd, event.realCwd]] : []),
    turn: turnOf(stepRun),
    isReplaced: false,
  }
  state.acts.push(stepRun.act)
  if (stepRun.step.owes !== undefined) state.unpaid.add(stepRun.act)
  // No step follows a repayment, so a debt that the repayment itself incurs needs another repayment.
  if (stepRun.scope.debt) prepareRepayment(state, stepRun.act)
  return stepRun.act
}

export function startContingency(state: RunState, event: EventOf<'aside-started'>): void {
  const { beside, trouble, guard, part, items } = event
  const isOfRollback = (trouble ?? guard) === undefined
  const act = isOfRollback
    ? state.acts.findLast(({ id, stepRun }) => stepRun.key === beside && id === (event.act ?? id))
    : undefined
  const stepRun = found(isOfRollback ? act?.stepRun : state.stepRuns.get(beside), `step ${beside}`)
  const name = `cell ${part} beside step ${beside}`
  const named = trouble
    ? symptomNamed(state, stepRun, trouble)
    : guard
      ? guardNamed(state, stepRun, guard)?.guard
      : stepRun.step.rollback
  const contingency = found(named, name)
  const values = valuesForCell(state, stepRun, part, contingency)
  Object.assign(addAttempt(state, stepRun, found(contingency.parts[part], name), values, event), { contingency, act })
  if (act && items) state.undoneForItems.set(act, items)
  else state.isAborting ||= isRollback(contingency)
}

function addAttempt(
  state: RunState,
  stepRun: StepRun,
  written: Cell,
  values: Values,
  event: EventOf<'cell-started' | 'aside-started'>,
): Attempt {
  const { attempt: id, part, lane, host, at: startedAt } = event
  if (id !== state.attempts.length + 1) throw new Error(`attempt ${id} is out of order`)
  const { key, step } = stepRun
  const cell = onChosenHost(written, host !== undefined)
  const attempt = {
    id,
    key,
    step,
    part,
    cell,
    values,
    inputs: state.inputs,
    given: state.given,
    lane,
    host,
    symptoms: [],
    startedAt,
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
  // The clock may have been set back meanwhile.
  attempt.endedAt = Math.max(event.at, attempt.startedAt)
  attempt.result = event
  if (event.followed) attempt.contexts = event.followed
  if (event.contexts) state.contexts = { ...state.contexts, ...event.contexts }
  const { contingency } = attempt
  if (contingency && contingency.kind !== 'guard') return
  const stepRun = found(state.stepRuns.get(attempt.key), `step ${attempt.key}`)
  if (contingency) return endGuardCell(state, stepRun, contingency, attempt)
  if (stepRun.act && !attempt.cell.verify)
    stepRun.act.contexts = { ...event.contexts, ...stepRun.act.contexts, ...event.followed }
  if (stepRun.act && !attempt.cell.verify && (event.changes ?? event.discarded))
    stepRun.act.doubted = doubtedSums(state, stepRun.act, event.sums ?? {})
  const movedTo = event.changes?.cwd
  if (event.realCwd && !movedTo) attempt.realCwd = event.realCwd
  if (event.realCwd) stepRun.act?.realFolders.set(movedTo ?? attempt.values.cwd, event.realCwd)
  if (event.outcome === 'failed' || event.outcome === 'unknown') {
    partAt(stepRun, attempt.part).status = event.outcome
    return halt(stepRun, event.outcome, event.message, state.seen)
  }
  const changes = event.changes ?? {}
  const key = keptKey(stepRun, attempt.part)
  if (attempt.cell.keep) state.kept.set(key, [...(state.kept.get(key) ?? []), attempt])
  // Version 1 had no event for a secret that a cell made.
  for (const name of state.version < 2 ? (state.created.plan.secrets ?? []) : []) {
    if ('withheld' in (changes.variables?.[name] ?? {})) noteSecret(state, attempt, { name })
  }
  passCell(state, stepRun, attempt.part, changes, event.outcome)
}

function passCell(
  state: RunState,
  stepRun: StepRun,
  index: number,
  changes: Changes,
  status: 'passed' | 'attested' | 'collected' = 'passed',
): void {
  const { keep, capture } = cellAt(stepRun, index)
  stepRun.values = withChanges(valuesOf(state, stepRun), changes, keep ? capture : undefined)
  partAt(stepRun, index).status = status
  proceed(state, stepRun)
}

/** A step settles in the same event as its last part, so no crash can come between the two. */
function proceed(state: RunState, stepRun: StepRun): void {
  if (stepRun.phase !== 'running') expirePreconditions(stepRun)
  const has = (status: PartState['status']): boolean => stepRun.parts.some((part) => part.status === status)
  if (!stepRun.parts.every(isDone)) halt(stepRun, 'running', undefined)
  else if (has('overridden') || stepRun.gapAccepted) halt(stepRun, 'overridden', overrideMessage(stepRun))
  else if (stepRun.parts.every(({ status }) => status === 'collected')) halt(stepRun, 'collected', undefined)
  else halt(stepRun, has('attested') ? 'attested' : 'passed', describeApprovals(state, stepRun))
  payDebts(state, stepRun)
}

function overrideMessage({ overrideReason }: StepRun): string {
  return overrideReason ?? 'Its action did not pass, but the checks after it did.'
}

function partAt(stepRun: StepRun, index: number): PartState {
  return found(stepRun.parts[index], `part ${index} of step ${stepRun.key}`)
}

function cellAt(stepRun: StepRun, index: number): Cell {
  const part = stepRun.step.parts[index]
  return found(part?.kind === 'cell' ? part : undefined, `cell ${index} of step ${stepRun.key}`)
}

export function found<T>(thing: T | undefined, name: string): T {
  if (thing === undefined) throw new Error(`there is no ${name}`)
  return thing
}
