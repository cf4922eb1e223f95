// Takes steps, one move at a time. This is the only place that decides when a step's cell is due.
import type { Contingency, Cell } from '../../plan/plan.ts'
import { ValueError } from '../../plan/template.ts'
import type { Actor, EventBody, Item, Question } from '../state/events.ts'
import { currentSteps, hasFailed, lowest } from '../progress/status.ts'
import { isOwedNow } from '../actions/debts.ts'
import type { GuardInForce } from '../progress/guards.ts'
import { isDone } from '../progress/parts.ts'
import { outerBatchPassOf } from '../state/tree.ts'
import { mayStartActions } from './agents.ts'
import { toleratedDrop } from './dropping.ts'
import { decisionEvent } from './deciding.ts'
import { nextMove, type ValueSource } from './moves.ts'
import type { RunState, StepRun } from '../state/state.ts'
import type { Answers, Pace } from '../protocol/messages.ts'

/** All that is needed to take the moves that run no cell. */
export interface Recorder {
  state: RunState
  valueSource: ValueSource
  record(event: EventBody): void
}

export interface DueCell {
  stepRun: StepRun
  part: number
  cell: Cell
  /** The guard whose cell this is. `part` then counts its cells, not the step's. */
  guard?: GuardInForce
}

export interface DriveEffects extends Recorder {
  /** Records the cell's start and end. */
  runCell(stepRun: StepRun, part: number, cell: Cell, request?: ContingencyRequest): Promise<void>
  /** Waits until the run holds its lock, if it needs one. Resolves to false if the run should stop waiting. */
  awaitLock?(intent: DriveOptions): Promise<boolean>
  /** Confirms the lock just before an action. On false, the step is paused or its next move has to be worked out again. */
  mayAct?(stepRun: StepRun, intent: DriveOptions): Promise<boolean>
  /** Like `mayAct`, but does not wait. Resolves to the reason why no action may start now, if there is one. */
  lockObstacle?(): Promise<string | undefined>
  /** Whether a context that this cell would follow has been switched outside the run. */
  hasOtherContext?(due: DueCell): boolean
  /** Whether the runner has been suspended since this was last asked, or since the work began. */
  takeSuspension?(): boolean
}

export interface ContingencyRequest {
  contingency: Contingency
  /** Nobody asks for a guard. */
  by?: Actor
  /** The item that a rollback is for, where the run is to go on without it. */
  items?: Item[]
  /** Why a rollback runs past a point of no return. */
  reason?: string
}

export interface DriveOptions {
  pace: Pace
  by: Actor
  answers?: Answers
  noWait?: boolean
  isStopped(): boolean
  stop(): void
}

/** Enters loops, skips steps and asks for inputs, so that the current step is one that can really be started. */
export function prepareCurrentSteps({ state, valueSource, record }: Recorder): void {
  if (state.isAborting || state.isAborted || state.handOff) return
  for (let event; (event = nextPreparation(state, valueSource));) record(event)
}

function nextPreparation(state: RunState, valueSource: ValueSource): EventBody | undefined {
  for (const stepRun of currentSteps(state).filter(({ phase }) => phase === 'idle')) {
    const move = nextMove(state, stepRun, valueSource)
    if (move.kind === 'record') return move.event
    if (move.kind === 'ask') return { type: 'step-paused', slot: stepRun.key, question: move.question }
  }
  return undefined
}

export async function drive(effects: DriveEffects, intent: DriveOptions): Promise<void> {
  const { state } = effects
  if (effects.awaitLock && !intent.isStopped() && !(await effects.awaitLock(intent))) intent.stop()
  const named = currentSteps(state)
  prepareCurrentSteps(effects)
  // Preparing may give the step its loop item, or skip it. After a skip, the step now current was not asked for.
  const asked = currentSteps(state).filter((stepRun) =>
    named.some(({ step, key }) => stepRun.step === step && stepRun.key.startsWith(key)),
  )
  if (!intent.isStopped() && !currentSteps(state).some(hasFailed)) resume(effects, intent.by)
  const [batch] = asked.map(batchOf)
  const mayStart = (stepRun: StepRun): boolean =>
    intent.pace === 'on' || asked.includes(stepRun) || (intent.pace === 'batch' && batchOf(stepRun) === batch)
  for (let due; (due = dueCells(effects, intent, mayStart)).length; prepareCurrentSteps(effects))
    await runCells(effects, due, intent)
  pause(effects)
}

function batchOf(stepRun: StepRun): string | undefined {
  const pass = outerBatchPassOf(stepRun)
  return pass && `${pass.round} ${pass.group?.key}`
}

/** Drops the items of those of these steps that have just failed, as far as their loops tolerate it. */
export function dropTolerated({ state, record }: Recorder, stepRuns: StepRun[]): void {
  for (const stepRun of stepRuns.filter(hasFailed)) {
    const event = toleratedDrop(state, stepRun)
    if (event) record(event)
  }
}

export function pause({ state, record }: Recorder): void {
  for (const { key, phase } of currentSteps(state)) if (phase === 'running') record({ type: 'step-paused', slot: key })
}

export function resume({ state, record }: Recorder, by?: Actor): void {
  for (const { key, phase, values } of currentSteps(state)) {
    if (phase === 'waiting' && values) record({ type: 'step-resumed', slot: key, by })
  }
}

/**
 * Takes every move that runs no cell, and returns the cells that are to run next. In a batch, those are the earliest
 * that any of its steps has left, so that a check holds for the whole batch before any of it acts.
 */
export function dueCells(
  recorder: Recorder,
  intent: Pick<DriveOptions, 'by' | 'answers' | 'isStopped'>,
  mayStart: (stepRun: StepRun) => boolean,
): DueCell[] {
  const { state, valueSource, record } = recorder
  const mayGo = (stepRun: StepRun): boolean =>
    stepRun.phase === 'running' || (stepRun.phase === 'idle' && mayStart(stepRun))
  // One item that has failed, or needs a person, holds its whole batch.
  for (
    let stepRuns;
    (stepRuns = currentSteps(state)).length && stepRuns.every(mayGo) && !intent.isStopped();
    prepareCurrentSteps(recorder)
  ) {
    for (const { key, phase } of stepRuns)
      if (phase === 'idle') record({ type: 'step-started', slot: key, by: intent.by })
    const cells: DueCell[] = []
    for (const stepRun of stepRuns) {
      const move = nextMove(state, stepRun, valueSource)
      if (move.kind === 'start') throw new Error(`step ${stepRun.key} is running, yet has not started`)
      if (move.kind !== 'cell') {
        if (move.kind === 'decide') record(decisionEvent(state, stepRun, move.decision, move.found, intent))
        else record(move.kind === 'record' ? move.event : answerOrPause(stepRun, move.question, intent))
        break
      }
      cells.push({ stepRun, part: move.part, cell: move.cell, guard: move.guard })
    }
    if (cells.length === stepRuns.length) return earliestOf(state, cells)
  }
  return []
}

/** No item acts until the guards have passed for all, except to pay a debt. Items under one guard share its try. */
function earliestOf(state: RunState, cells: DueCell[]): DueCell[] {
  const earliest = lowest(cells, ({ stepRun, part, guard }) =>
    guard ? stepRun.parts.findIndex((each) => !isDone(each)) : part,
  )
  const guarded = earliest.filter(({ guard }) => guard).sort((one, other) => one.part - other.part)
  if (!guarded.length) return earliest
  const paying = earliest.filter(({ stepRun }) => isOwedNow(state, stepRun))
  const isFirst = ({ guard }: DueCell, index: number): boolean =>
    guarded.findIndex(
      (each) => each.guard?.guard === guard?.guard && each.guard?.beside.scope === guard?.beside.scope,
    ) === index
  return paying.length ? paying : guarded.filter(isFirst)
}

async function runCells(effects: DriveEffects, due: DueCell[], intent: DriveOptions): Promise<void> {
  if (due.some(({ cell }) => !cell.verify) && !mayStartActions(effects.state, intent.by)) return pause(effects)
  const [first] = due
  const isBatch = currentSteps(effects.state).length > 1
  if (first && !first.cell.verify && effects.mayAct && !(await effects.mayAct(first.stepRun, intent))) {
    // The batch's other items have waited too, so their preconditions are just as stale.
    if (isBatch) pause(effects)
    return intent.isStopped() ? undefined : resume(effects)
  }
  if (effects.takeSuspension?.()) {
    // A suspension counts as a pause, after which the checks that guard the next action run again.
    pause(effects)
    return resume(effects)
  }
  if (due.some((each) => effects.hasOtherContext?.(each))) return pause(effects)
  await Promise.all(
    due.map(({ stepRun, part, cell, guard }) =>
      effects.runCell(stepRun, part, cell, guard && { contingency: guard.guard }).catch((error: unknown) => {
        if (!(error instanceof ValueError)) throw error
        effects.record({ type: 'step-failed', slot: stepRun.key, message: error.message })
      }),
    ),
  )
  dropTolerated(
    effects,
    due.map(({ stepRun }) => stepRun),
  )
}

function answerOrPause(stepRun: StepRun, question: Question, intent: Pick<DriveOptions, 'by' | 'answers'>): EventBody {
  const by: Actor = { ...intent.by, via: 'flag' }
  if (isAnswered(intent.answers, stepRun, question)) {
    if (question.kind === 'attest') return { type: 'attested', slot: stepRun.key, part: question.part, by }
    if (question.kind === 'type') return { type: 'typed', slot: stepRun.key, text: question.text, by }
  }
  return { type: 'step-paused', slot: stepRun.key, question }
}

/** Whether a flag answers this question. `--confirm ID` is for `<Confirm>` only, and typed text has to be right. */
export function isAnswered(answers: Answers | undefined, stepRun: StepRun, question: Question): boolean {
  if (!answers || (question.kind !== 'attest' && question.kind !== 'type')) return false
  const wanted = question.kind === 'type' ? question.text : undefined
  // A flag cannot confirm a value that changed after the flag was given, since its user never saw that value.
  const isOutdated = question.changed !== undefined && question.changed.attempt > (answers.attempts ?? 0)
  return (
    answers.all ||
    (!isOutdated &&
      answers.given.some(({ step, text }) => [stepRun.step.id, stepRun.key].includes(step) && text === wanted))
  )
}
