// A run's state is its events, applied in order. Nothing else changes it.
import { branchesTheSame } from '../../plan/branches.ts'
import { isEvidence } from '../../plan/evidence-cells.ts'
import type { Created, EventOf, Question, RunEvent } from '../state/events.ts'
import { prepareLastRepayments } from '../actions/debts.ts'
import { applyToStep, attemptAt, endCell, found, startContingency } from './step.ts'
import { halt } from './halt.ts'
import { advanceCursors, currentSteps, hasFailed, isFinished } from '../progress/status.ts'
import { valuesBefore } from '../state/lookup.ts'
import { forgoSecret, noteSecret } from '../progress/lost-secrets.ts'
import { withOptions } from '../../plan/inputs.ts'
import { givenTo, renewGiven, takeShell } from './given.ts'
import { applyHandOff, noteDriver } from './hand-off.ts'
import { maskResult } from './masked.ts'
import { reload } from './reload.ts'
import { rename } from './rename.ts'
import type { RunState } from '../state/state.ts'
import { enterGroup, enterInclude, MAIN_LANE, makeScope, stepRunsIn } from '../state/tree.ts'
import type { Values } from '../state/values.ts'

/** After one of these events, a click on a page that has not seen it would do something that was not meant. */
const DECISIONS = new Set<RunEvent['type']>([
  'step-chosen',
  'case-taken',
  'step-started',
  'cell-started',
  'dropped',
  'rerun',
  'reopened',
  'reloaded',
  'taken',
])

export function startState(created: Created & { at: number }): RunState {
  const index = { stepRuns: new Map(), groups: new Map() }
  const { shell, digests = {} } = created
  const start = { created, inputs: new Map(Object.entries(created.inputs)), shell, digests, acceptedContexts: {} }
  const state: RunState = {
    ...index,
    ...start,
    given: givenTo(start),
    contexts: {},
    fetched: new Set(created.fetched),
    isPasted: created.by.via === 'paste',
    version: created.version,
    cwd: created.cwd,
    seen: 1,
    lastDecision: 0,
    lastContingency: 0,
    lastInputs: 0,
    lastRestart: 0,
    lastShellChange: 0,
    notes: [],
    reasons: [],
    hasLock: false,
    isAborting: false,
    isAborted: false,
    running: new Set(),
    choices: [],
    ends: [],
    drops: new Map(),
    undoneForItems: new Map(),
    reloads: 0,
    attemptsBeforeNewBranches: 0,
    acts: [],
    unpaid: new Set(),
    secrets: [],
    replacedSecrets: [],
    updatedAt: created.at,
    root: makeScope(index, created.plan.body, { suffix: '', lane: MAIN_LANE }),
    attempts: [],
    lastAttempts: new Map(),
    kept: new Map(),
    drivers: new Map(),
  }
  noteDriver(state, created)
  return state
}

export function fold([first, ...rest]: RunEvent[]): RunState {
  if (first?.type !== 'created') throw new Error('the first event does not create a run')
  const state = startState(first)
  for (const event of rest) apply(state, event)
  return state
}

/** @throws if the event does not fit the state, which means that the journal is damaged. */
export function apply(state: RunState, event: RunEvent): void {
  const isAtEnd = (): boolean => state.root.cursor >= state.root.children.length
  // An earlier version's run that has ended with a debt stays ended, although a note raises its version.
  const hadEnded = isAtEnd() && isFinished(state)
  if ('slot' in event) applyToStep(state, found(state.stepRuns.get(event.slot), `step ${event.slot}`), event)
  else applyToRun(state, event)
  advanceCursors(state)
  if (isAtEnd() && !hadEnded) prepareLastRepayments(state)
  noteDriver(state, event)
  state.seen++
  // A note may come days after the end, and must not make the run look that long.
  const isBookkeeping = ['noted', 'notify-failed', 'version-raised'].includes(event.type)
  if (!isBookkeeping && (event.type !== 'shell-taken' || event.by))
    state.updatedAt = Math.max(event.at, state.created.at)
  if (event.type === 'rerun' || event.type === 'reopened' || event.type === 'reloaded') state.lastRestart = state.seen
  if (DECISIONS.has(event.type)) state.lastDecision = state.seen
  if ('reason' in event && event.reason && 'by' in event && event.by) state.reasons.push(event.reason)
  if (event.type === 'inputs-given') state.lastInputs = state.seen
  if (event.type === 'aside-started') state[event.guard ? 'lastDecision' : 'lastContingency'] = state.seen
}

/** Marks the steps that were under way as unknown, because their runner has gone and nobody saw how they went on. */
export function markOrphaned(state: RunState): void {
  for (const attempt of state.running) attempt.endedAt = Math.max(state.updatedAt, attempt.startedAt)
  const wasGuarding = [...state.running].some(({ contingency }) => contingency?.kind === 'guard')
  state.running.clear()
  const stepRuns = currentSteps(state)
  const isBatchHeld =
    wasGuarding ||
    stepRuns.some((stepRun) => hasFailed(stepRun) || stepRun.parts.some(({ status }) => status === 'running'))
  for (const stepRun of stepRuns.filter(({ phase }) => phase === 'running')) {
    const running = stepRun.parts.find(({ status }) => status === 'running')
    const wasCollecting = running !== undefined && isEvidence(stepRun.step.parts[stepRun.parts.indexOf(running)])
    if (wasCollecting) running.status = 'pending'
    // This step was only looking, or waiting for a guard or the rest of its batch, so nothing about it is in doubt.
    if (wasCollecting || (!running && isBatchHeld)) {
      halt(stepRun, 'waiting', undefined)
      continue
    }
    if (running) running.status = 'unknown'
    stepRun.phase = 'unknown'
    stepRun.failedAt = state.seen
    stepRun.message = running
      ? 'The runner ended while a cell was running, so nobody saw how the cell ended.'
      : 'The runner ended between two of this step’s cells.'
  }
}

function applyToRun(state: RunState, event: Exclude<RunEvent, { slot: string }>): void {
  switch (event.type) {
    case 'runner-started':
      return markOrphaned(state)
    case 'handed-over':
      Object.assign(state, { isPasted: true, hasLock: false, lockProblem: undefined, isLockWaived: false })
      dropQuestions(state, 'lock')
      dropQuestions(state, 'approve')
      return markOrphaned(state)
    case 'handed-off':
    case 'hand-off-pushed':
      return applyHandOff(state, event)
    case 'taken':
      applyHandOff(state, event)
      return markOrphaned(state)
    case 'reloaded':
      if (event.text) state.created = { ...state.created, git: undefined, ...event.text }
      state.reloads++
      if (!branchesTheSame(state.created.plan, event.plan)) state.attemptsBeforeNewBranches = state.attempts.length
      if (event.comparesExpected) state.comparesExpected = true
      if (event.renamed) rename(state, event.renamed)
      return reload(state, event.plan, event)
    case 'inputs-given':
      takeInputs(state, event)
      return dropQuestions(state, 'input')
    case 'shell-taken':
      return takeShell(state, event)
    case 'version-raised':
      state.version = event.version
      return
    case 'taken-from-agent':
      state.isTakenOver = true
      return
    case 'noted':
      return void state.notes.push(event)
    case 'notify-failed':
      state.notifyProblem = event.message
      return
    case 'folder-replaced':
      return replaceFolder(state, event)
    case 'secret-made':
      return noteSecret(state, attemptAt(state, event.attempt), event)
    case 'secret-replaced':
      return void state.replacedSecrets.push({ name: event.name })
    case 'secret-typed':
      attemptAt(state, event.attempt).hasHiddenAnswer = true
      return
    case 'cell-masked':
      return maskResult(state, event)
    case 'lock-taken':
      Object.assign(state, { hasLock: true, lacksLocalLock: false, lockProblem: undefined, isLockWaived: false })
      return dropQuestions(state, 'lock')
    case 'lock-troubled':
      state.hasLock &&= event.trouble?.kind !== 'lost'
      return void Object.assign(state, { lockProblem: event.trouble, isLockWaived: false })
    case 'lock-decided':
      Object.assign(state, event.way === 'waive' ? { isLockWaived: true } : { lockProblem: undefined })
      return dropQuestions(state, 'lock')
    case 'aborted':
      state.isAborted = true
      for (const stepRun of currentSteps(state)) stepRun.question = undefined
      return
    case 'aside-started':
      return startContingency(state, event)
    case 'trouble-matched':
      return void attemptAt(state, event.attempt).symptoms.push(event.trouble)
    case 'signalled':
      return void attemptAt(state, event.attempt)
    case 'group-entered':
    case 'include-entered':
    case 'group-skipped':
      return applyToGroup(state, event)
    case 'cell-ended':
      return endCell(state, event)
    default:
      throw new Error(`an event of type "${event.type}" does not belong here`)
  }
}

function takeInputs(state: RunState, event: EventOf<'inputs-given'>): void {
  const { inputs: given, digests, fetched = [], options } = event
  const inputs = new Map(state.inputs)
  for (const [name, value] of Object.entries(given)) {
    if (state.created.plan.inputs.some((input) => input.name === name)) inputs.set(name, value)
    else if (value === '') forgoSecret(state, name)
  }
  // A value that a person has given stays as it is. A secret is given again by every new runner, whoever made it.
  for (const [name, value] of Object.entries(given))
    if (value !== null && !fetched.includes(name)) state.fetched.delete(name)
  state.inputs = inputs
  const others = Object.entries(state.digests).filter(([name]) => !Object.hasOwn(given, name))
  state.digests = { ...Object.fromEntries(others), ...digests }
  if (options) state.created = { ...state.created, plan: withOptions(state.created.plan, options) }
  renewGiven(state)
}

function replaceFolder(state: RunState, { from, to }: EventOf<'folder-replaced'>): void {
  const moved = <T extends Values | undefined>(values: T): T => (values?.cwd === from ? { ...values, cwd: to } : values)
  if (state.cwd === from) state.cwd = to
  for (const stepRun of [...state.stepRuns.values(), ...state.acts.map((act) => act.stepRun)])
    stepRun.values = moved(stepRun.values)
  for (const group of state.groups.values()) group.entry = moved(group.entry)
  for (const act of state.acts) {
    act.before = moved(act.before)
    for (const [folder, real] of act.realFolders) if (real === from) act.realFolders.set(folder, to)
  }
}

function dropQuestions(state: RunState, kind: Question['kind']): void {
  for (const stepRun of currentSteps(state).filter(({ question }) => question?.kind === kind)) {
    halt(stepRun, stepRun.values ? 'waiting' : 'idle', undefined)
  }
}

function applyToGroup(state: RunState, event: EventOf<'group-entered' | 'include-entered' | 'group-skipped'>): void {
  const group = found(state.groups.get(event.group), `loop ${event.group}`)
  const entry = valuesBefore(state, group)
  group.collectsEarlierValues = state.version < 3
  if (event.type === 'group-entered') return enterGroup(state, group, entry, event)
  if (event.type === 'include-entered') return enterInclude(group, entry, event.bindings)
  group.entry = entry
  for (const stepRun of stepRunsIn(group))
    Object.assign(stepRun, { phase: 'skipped', message: event.reason, isNotTaken: event.isNotTaken })
}
