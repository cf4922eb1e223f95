import { preview } from '../runbook/template.ts'
import { ownValues, rollbackCells } from '../run/acts.ts'
import { matchedTroubles } from '../run/asides.ts'
import { type Debt, debtsOf } from '../run/debts.ts'
import type { Question, SharedPlace } from '../run/events.ts'
import { describeLockTrouble } from '../run/lock.ts'
import { lookupFor } from '../run/lookup.ts'
import { askedAgain } from '../run/lost-secrets.ts'
import type { RunState, RunStatus, Slot, StepStatus } from '../run/state.ts'
import { itemsOfSlot, runStatus, slotsOf, statusOf, titleOf } from '../run/status.ts'
import { type Undoing, undoingsOf } from '../run/undoing.ts'

export interface StepSummary {
  id: string
  /** The innermost loop's item. */
  item?: string
  /** What `resume --from` takes for this very pass. */
  key: string
  title: string
  status: StepStatus
  message?: string
  /** Titles of the symptoms that were found in its output. */
  symptoms?: string[]
  irreversible?: boolean
}

/** Something that the run has done, and whether it has been undone. */
export interface ActSummary {
  /** The key of the pass that acted. */
  step: string
  title: string
  /** Where the run has gone back since: the values that tell this from what the step did at other times. */
  values?: Record<string, string>
  undo: Undoing['status']
}

/** What `--json` prints. Programs depend on it: fields may only be added. */
export interface RunSummary {
  run: string
  status: RunStatus
  title: string
  file: string
  started: string
  updated: string
  lock?: string
  /** Missing where the lock is local. */
  sharedLock?: SharedPlace
  /** The lock is out of reach, was lost, or could not be released. */
  lockProblem?: string
  /** Only for a run against stand-ins. */
  rehearsal?: { fault?: string; folder: string }
  /** Later steps that earlier actions have made necessary, and that are not done. */
  owes: Debt[]
  /** Once the run is being aborted, or has been. Newest first. */
  acts?: ActSummary[]
  steps: StepSummary[]
}

export function summarise(state: RunState): RunSummary {
  const { run, plan, source, at, lock, sharedLock, rehearsal } = state.created
  return {
    run,
    status: runStatus(state),
    title: plan.title,
    file: source.path,
    started: new Date(at).toISOString(),
    updated: new Date(state.updatedAt).toISOString(),
    lock,
    sharedLock: sharedLock && { context: sharedLock.context, namespace: sharedLock.namespace },
    lockProblem: describeLockTrouble(state),
    rehearsal: rehearsal && { fault: rehearsal.fault, folder: rehearsal.folder },
    owes: debtsOf(state),
    acts: state.isAborted || state.isAborting ? summariseActs(state) : undefined,
    steps: slotsOf(state).map((slot) => ({
      id: slot.step.id,
      item: itemsOfSlot(slot).at(-1),
      key: slot.key,
      title: titleOf(state, slot),
      status: statusOf(state, slot),
      message: messageOf(state, slot),
      symptoms: symptomsOf(state, slot),
      irreversible: slot.step.irreversible,
    })),
  }
}

export function summariseActs(state: RunState): ActSummary[] {
  return undoingsOf(state).map(({ act, status }) => {
    const values = ownValues(state, act, rollbackCells)
    return {
      step: act.slot.key,
      title: titleOf(state, act.slot),
      values: Object.keys(values).length ? values : undefined,
      undo: status,
    }
  })
}

function symptomsOf(state: RunState, slot: Slot): string[] | undefined {
  const titles = matchedTroubles(state, slot).map(({ title }) => preview(title, lookupFor(state, slot)))
  return titles.length ? titles : undefined
}

export function messageOf(state: RunState, { question, message }: Slot): string | undefined {
  return question ? describeQuestion(state, question) : message
}

function describeQuestion(state: RunState, question: Question): string {
  const changed = 'changed' in question && question.changed ? `${question.changed.text} ` : ''
  switch (question.kind) {
    case 'attest':
      return `${changed}Waiting for a person to confirm: ${question.text}`
    case 'type':
      return `${changed}Waiting for a person to type "${question.text}".`
    case 'lock':
    case 'debt':
      return question.text
    case 'input': {
      const made = askedAgain(state).filter(({ name }) => question.names.includes(name))
      return [
        `Waiting for a value for ${question.names.join(', ')}.`,
        ...made.map(({ name, description }) => `${name}: ${description}.`),
      ].join(' ')
    }
  }
}

/** The words that mark a rehearsal wherever it is shown. */
export function describeRehearsal({ fault }: { fault?: string }): string {
  return `Rehearsal${fault === undefined ? '' : ` of "${fault}"`}: stand-ins only, and nothing real is changed.`
}
