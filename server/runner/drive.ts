// Takes steps, one move at a time. This is the only place where a cell of the main line is started.
import type { Aside, Cell } from '../../src/runbook/plan.ts'
import { ValueError } from '../../src/runbook/template.ts'
import { isAnswered } from '../../src/run/answers.ts'
import type { Actor, EventBody, Question } from '../../src/run/events.ts'
import { currentSlots, hasFailed, lowest } from '../../src/run/frontier.ts'
import { type Knowledge, nextMove } from '../../src/run/moves.ts'
import type { RunState, Slot } from '../../src/run/state.ts'
import type { Answers, Pace } from '../../src/run/wire.ts'

/** The side effects of driving. */
export interface Machinery {
  state: RunState
  knowledge: Knowledge
  record(event: EventBody): void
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
export function tidy({ state, knowledge, record }: Machinery): void {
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
  const mayGo = (slot: Slot): boolean =>
    slot.phase === 'running' || (slot.phase === 'idle' && (intent.pace === 'on' || asked.includes(slot)))
  // One item that has failed, or needs a person, holds its whole batch.
  for (let slots; (slots = currentSlots(state)).length && slots.every(mayGo) && !intent.isStopped(); tidy(machinery)) {
    for (const { key, phase } of slots) if (phase === 'idle') record({ type: 'step-started', slot: key, by: intent.by })
    await advance(machinery, slots, intent)
  }
  pause(machinery)
}

function pause({ state, record }: Machinery): void {
  for (const { key, phase } of currentSlots(state)) if (phase === 'running') record({ type: 'step-paused', slot: key })
}

function resume({ state, record }: Machinery): void {
  for (const { key, phase, values } of currentSlots(state)) {
    if (phase === 'waiting' && values) record({ type: 'step-resumed', slot: key })
  }
}

/** Runs the earliest cell that any of the steps has left, so that a check holds for a whole batch before any of it acts. */
async function advance(machinery: Machinery, slots: Slot[], intent: Intent): Promise<void> {
  const { state, knowledge, record } = machinery
  const cells: { slot: Slot; part: number; cell: Cell }[] = []
  for (const slot of slots) {
    const move = nextMove(state, slot, knowledge)
    if (move.kind === 'record') return record(move.event)
    if (move.kind === 'ask') return record(answerOrPause(slot, move.question, intent))
    if (move.kind === 'start') throw new Error(`step ${slot.key} is running, yet has not started`)
    cells.push({ slot, ...move })
  }
  const due = lowest(cells, ({ part }) => part)
  const [first] = due
  if (first && !first.cell.verify && machinery.mayAct && !(await machinery.mayAct(first.slot, intent))) {
    // The others have waited too, so their preconditions are as stale.
    if (slots.length > 1) pause(machinery)
    return intent.isStopped() ? undefined : resume(machinery)
  }
  await Promise.all(
    due.map(({ slot, part, cell }) =>
      machinery.runCell(slot, part, cell).catch((error: unknown) => {
        if (!(error instanceof ValueError)) throw error
        record({ type: 'step-failed', slot: slot.key, message: error.message })
      }),
    ),
  )
}

function answerOrPause(slot: Slot, question: Question, intent: Intent): EventBody {
  const by: Actor = { ...intent.by, via: 'flag' }
  if (isAnswered(intent.answers, slot, question)) {
    if (question.kind === 'attest') return { type: 'attested', slot: slot.key, part: question.part, by }
    if (question.kind === 'type') return { type: 'typed', slot: slot.key, text: question.text, by }
  }
  return { type: 'step-paused', slot: slot.key, question }
}
