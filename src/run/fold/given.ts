// What a change of the inputs, the `env`, the shell or a context does to all that was made from them.
import { approvalOf, isAction } from '../../plan/plan.ts'
import { shellDifferences } from '../../plan/shell.ts'
import { markReplaced } from '../actions/acts.ts'
import { prepareRepayment } from '../actions/debts.ts'
import { isOnlyForContingencies } from '../actions/dependencies.ts'
import { isDone } from '../progress/parts.ts'
import { currentSteps, isSettled } from '../progress/status.ts'
import type { EventOf } from '../state/events.ts'
import { asInShell, changedBetween, makeGiven } from '../state/given.ts'
import type { RunState, StepRun } from '../state/state.ts'
import { reopeningPoint, resetFrom, returnToBatch, scopesAround, stepRunsIn } from '../state/tree.ts'
import type { Given } from '../state/values.ts'

export function givenTo(state: Pick<RunState, 'created' | 'inputs' | 'shell' | 'digests' | 'acceptedContexts'>): Given {
  const { plan } = state.created
  // An input that only a rollback asks for is given for that rollback, so no act keeps it.
  const isKept = ([name]: [string, unknown]): boolean => !isOnlyForContingencies(plan, name)
  const digests = Object.fromEntries(Object.entries(state.digests).filter(isKept))
  return makeGiven(plan, { ...state, inputs: new Map([...state.inputs].filter(isKept)), digests })
}

function givensOf({ given, attempts }: RunState): Set<Given> {
  return new Set([given, ...attempts.map((attempt) => attempt.given)])
}

/** Call this whenever the inputs, the plan or the shell may have changed. */
export function renewGiven(state: RunState): void {
  const [was, now] = [state.given, givenTo(state)]
  // A run of 0.1.0 stored no digest, so the first that comes stands for the address that it has had.
  for (const [name, digest] of now.digests) if (!was.digests.has(name)) was.digests.set(name, digest)
  const isInEnv = (name: string): boolean => Object.hasOwn(state.created.plan.env ?? {}, name)
  const added = [...now.environment.keys()].filter((name) => !was.environment.has(name) && isInEnv(name))
  const hasLostEnv = [...was.environment.keys()].some(
    (name) => !now.environment.has(name) && !Object.hasOwn(was.shell, name),
  )
  // A value that comes for the first time, such as a late input, changes nothing that was made without it.
  if (!added.length && !hasLostEnv && !changedBetween(was, now).length) return void Object.assign(was, now)
  for (const given of givensOf(state))
    for (const name of added) if (!given.environment.has(name)) given.environment.set(name, asInShell(name))
  state.given = now
  for (const act of state.unpaid) if (!act.repayment) prepareRepayment(state, act)
}

export function takeShell(state: RunState, { shell, contexts = {}, isForRollback }: EventOf<'shell-taken'>): void {
  if (isForRollback) return
  const switched = shellDifferences(state.contexts, contexts)
  const hasChanged = switched.length > 0 || shellDifferences(state.shell ?? {}, shell).length > 0
  for (const { name, was, is } of switched) {
    for (const given of givensOf(state)) given.contexts = { [name]: String(was), ...given.contexts }
    state.acceptedContexts = { ...state.acceptedContexts, [name]: String(is) }
  }
  state.shell = { ...state.shell, ...shell }
  state.contexts = { ...state.contexts, ...contexts }
  // A page learns the shell only from the first cell, which has run under it already.
  if (state.isPasted && !hasChanged) {
    Object.assign(state.given, givenTo(state))
    for (const stepRun of state.stepRuns.values()) stepRun.contexts &&= { ...contexts, ...stepRun.contexts }
  }
  if (hasChanged) {
    state.lastShellChange = state.seen + 1
    // A loop or an include reads its values on entry, so one in which nothing has begun is entered anew.
    const [first] = currentSteps(state)
    if (first && currentSteps(state).every(({ values }) => !values) && reopeningPoint(first).kind === 'group')
      resetFrom(state, first)
    const current = currentSteps(state)
    for (const stepRun of current) stepRun.contexts &&= { ...stepRun.contexts, ...contexts }
    for (const stepRun of current) endAct(stepRun)
    for (const stepRun of current) doubtActions(stepRun)
    for (const stepRun of new Set(current.flatMap(stepsAbove))) askForApprovalsAgain(stepRun)
    for (const stepRun of current) askForConfirmationsAgain(stepRun)
    markReplaced(state)
  }
  renewGiven(state)
}

function nextActionOf({ step, parts }: StepRun): number {
  return step.parts.findIndex((part, index) => isAction(part) && parts[index]?.attempt === undefined)
}

/** A step that has acted under one shell, and goes on to act under another, has two things to undo. */
function endAct(stepRun: StepRun): void {
  if (!stepRun.act || nextActionOf(stepRun) < 0) return
  stepRun.act.stepRun = { ...stepRun }
  stepRun.act = undefined
}

/** A check under the new shell proves nothing about an action under the old, so the step cannot end as passed. */
function doubtActions(stepRun: StepRun): void {
  for (const [index, written] of stepRun.step.parts.entries()) {
    const part = stepRun.parts[index]
    if (!isAction(written) || part?.status !== 'passed') continue
    part.status = 'overridden'
    stepRun.overrideReason ??= 'Its action ran under another shell than the rest of it.'
  }
}

/** The steps that lead to this one. The earlier passes of a loop do not. */
function stepsAbove(stepRun: StepRun): StepRun[] {
  const before = scopesAround(stepRun).flatMap(({ children, cursor }) => children.slice(0, cursor))
  return before.flatMap((node) => stepRunsIn(node))
}

/** The step waits for its signatures once more. What it and later steps have done stays done. */
function askForApprovalsAgain(stepRun: StepRun): void {
  const signed = stepRun.parts.flatMap((part, index) =>
    (part.signed || isDone(part)) && approvalOf(stepRun.step.parts[index]) ? index : [],
  )
  if (!signed.length || !isSettled(stepRun)) return
  for (const index of signed) stepRun.parts[index] = { status: 'pending' }
  Object.assign(stepRun, { phase: 'waiting', message: undefined })
  for (
    let node: StepRun | NonNullable<StepRun['scope']['group']> | undefined = stepRun;
    node;
    node = node.scope.group
  ) {
    const { scope } = node
    const { group } = scope
    scope.cursor = Math.min(scope.cursor, scope.children.indexOf(node))
    if (group) returnToBatch(group, scope.round ?? 0)
  }
}

function askForConfirmationsAgain(stepRun: StepRun): void {
  const next = nextActionOf(stepRun)
  stepRun.parts.forEach((part, index) => {
    const written = stepRun.step.parts[index]
    const isAhead = approvalOf(written) !== undefined || index < next
    if (written?.kind === 'confirmation' && isAhead && (isDone(part) || part.signed))
      stepRun.parts[index] = { status: 'pending' }
  })
  if (next >= 0) stepRun.typed = undefined
}
