// Takes steps, one move at a time. This is the only place that decides when a step's cell is due.
import type { Aside, Cell } from '../../plan/plan.ts'
import { ValueError } from '../../plan/template.ts'
import type { Actor, EventBody, Question } from '../state/events.ts'
import { currentSlots, hasFailed, lowest } from '../progress/status.ts'
import { nextMove, type Knowledge } from './moves.ts'
import type { RunState, Slot } from '../state/state.ts'
import type { Answers, Pace } from '../protocol/messages.ts'

/** All that is needed to take the moves that run no cell. */
export interface Recorder {
  state: RunState
  knowledge: Knowledge
  record(event: EventBody): void
}

export interface DueCell {
  slot: Slot
  part: number
  cell: Cell
}

/** The side effects of driving. */
export interface Machinery extends Recorder {
  /** Records the cell's start and end. */
  runCell(slot: Slot, part: number, cell: Cell, request?: AsideRequest): Promise<void>
  /** Waits until the run holds its lock, if it has one. False if it is not to wait any longer. */
  awaitLock?(intent: Intent): Promise<boolean>
  /** Confirms the lock just before an action. If false, the step is paused, or its next move has to be asked anew. */
  mayAct?(slot: Slot, intent: Intent): Promise<boolean>
  /** The same without waiting: why no action may start now, if so. */
  lockObstacle?(): Promise<string | undefined>
}

export interface AsideRequest {
  aside: Aside
  by: Actor
  /** Why a rollback runs past a point of no return. */
  reason?: string
}

export interface Intent {
  pace: Pace
  by: Actor
  answers?: Answers
  noWait?: boolean
  isStopped(): boolean
  stop(): void
}

/** Enters loops, skips steps and asks for inputs, so that the current step is one that can really be started. */
export function tidy({ state, knowledge, record }: Recorder): void {
  if (state.isAborting || state.isAborted) return
  for (let event; (event = nextChore(state, knowledge));) record(event)
}

function nextChore(state: RunState, knowledge: Knowledge): EventBody | undefined {
  for (const slot of currentSlots(state).filter(({ phase }) => phase === 'idle')) {
    const move = nextMove(state, slot, knowledge)
    if (move.kind === 'record') return move.event
    if (move.kind === 'ask') return { type: 'step-paused', slot: slot.key, question: move.question }
  }
  return undefined
}

export async function drive(machinery: Machinery, intent: Intent): Promise<void> {
  const { state, record } = machinery
  if (machinery.awaitLock && !intent.isStopped() && !(await machinery.awaitLock(intent))) intent.stop()
  const named = currentSlots(state)
  tidy(machinery)
  // Tidying may give the step its item, or skip it. In that case the one that is now current was not asked for.
  const asked = currentSlots(state).filter((slot) =>
    named.some(({ step, key }) => slot.step === step && slot.key.startsWith(key)),
  )
  if (!intent.isStopped() && !currentSlots(state).some(hasFailed)) resume(machinery)
  const mayStart = (slot: Slot): boolean => intent.pace === 'on' || asked.includes(slot)
  for (let due; (due = dueCells(machinery, intent, mayStart)).length; tidy(machinery))
    await runCells(machinery, due, intent)
  pause(machinery)
}

export function pause({ state, record }: Recorder): void {
  for (const { key, phase } of currentSlots(state)) if (phase === 'running') record({ type: 'step-paused', slot: key })
}

export function resume({ state, record }: Recorder): void {
  for (const { key, phase, values } of currentSlots(state)) {
    if (phase === 'waiting' && values) record({ type: 'step-resumed', slot: key })
  }
}

/**
 * Takes every move that runs no cell, and returns the cells that are to run next. In a batch, those are the earliest
 * that any of its steps has left, so that a check holds for the whole batch before any of it acts.
 */
export function dueCells(
  recorder: Recorder,
  intent: Pick<Intent, 'by' | 'answers' | 'isStopped'>,
  mayStart: (slot: Slot) => boolean,
): DueCell[] {
  const { state, knowledge, record } = recorder
  const mayGo = (slot: Slot): boolean => slot.phase === 'running' || (slot.phase === 'idle' && mayStart(slot))
  // One item that has failed, or needs a person, holds its whole batch.
  for (let slots; (slots = currentSlots(state)).length && slots.every(mayGo) && !intent.isStopped(); tidy(recorder)) {
    for (const { key, phase } of slots) if (phase === 'idle') record({ type: 'step-started', slot: key, by: intent.by })
    const cells: DueCell[] = []
    for (const slot of slots) {
      const move = nextMove(state, slot, knowledge)
      if (move.kind === 'start') throw new Error(`step ${slot.key} is running, yet has not started`)
      if (move.kind !== 'cell') {
        record(move.kind === 'record' ? move.event : answerOrPause(slot, move.question, intent))
        break
      }
      cells.push({ slot, part: move.part, cell: move.cell })
    }
    if (cells.length === slots.length) return lowest(cells, ({ part }) => part)
  }
  return []
}

async function runCells(machinery: Machinery, due: DueCell[], intent: Intent): Promise<void> {
  const [first] = due
  const isBatch = currentSlots(machinery.state).length > 1
  if (first && !first.cell.verify && machinery.mayAct && !(await machinery.mayAct(first.slot, intent))) {
    // The others have waited too, so their preconditions are as stale.
    if (isBatch) pause(machinery)
    return intent.isStopped() ? undefined : resume(machinery)
  }
  await Promise.all(
    due.map(({ slot, part, cell }) =>
      machinery.runCell(slot, part, cell).catch((error: unknown) => {
        if (!(error instanceof ValueError)) throw error
        machinery.record({ type: 'step-failed', slot: slot.key, message: error.message })
      }),
    ),
  )
}

function answerOrPause(slot: Slot, question: Question, intent: Pick<Intent, 'by' | 'answers'>): EventBody {
  const by: Actor = { ...intent.by, via: 'flag' }
  if (isAnswered(intent.answers, slot, question)) {
    if (question.kind === 'attest') return { type: 'attested', slot: slot.key, part: question.part, by }
    if (question.kind === 'type') return { type: 'typed', slot: slot.key, text: question.text, by }
  }
  return { type: 'step-paused', slot: slot.key, question }
}

/** Whether a flag answers this question. `--confirm ID` is for `<Confirm>` only, and typed text has to be right. */
export function isAnswered(answers: Answers | undefined, slot: Slot, question: Question): boolean {
  if (!answers || (question.kind !== 'attest' && question.kind !== 'type')) return false
  const wanted = question.kind === 'type' ? question.text : undefined
  // A flag speaks for what its command's user could have seen.
  const isOutdated = question.changed !== undefined && question.changed.attempt > (answers.attempts ?? 0)
  return (
    answers.all ||
    (!isOutdated && answers.given.some(({ step, text }) => [slot.step.id, slot.key].includes(step) && text === wanted))
  )
}
