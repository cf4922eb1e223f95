import { decisionOf } from '../plan/branches.ts'
import { endingReached, whyLeftOut } from '../run/progress/branches.ts'
import { plural } from '../expect/output/text.ts'
import { doubtOf, cautionOf } from '../plan/plain.ts'
import { preview } from '../plan/template.ts'
import { ownValues, rollbackCells } from '../run/actions/acts.ts'
import { debtsOf } from '../run/actions/debts.ts'
import { describeSignatures } from '../run/progress/approvals.ts'
import { matchedSymptoms } from '../run/progress/contingencies.ts'
import { editedGatesOf } from '../run/progress/edited-gates.ts'
import { describeLockProblem } from '../run/progress/lock.ts'
import { askedAgain } from '../run/progress/lost-secrets.ts'
import { itemsSetAside } from '../run/progress/set-aside.ts'
import { runStanding, standingOf } from '../run/progress/standing.ts'
import {
  isFinished,
  itemsAround,
  pendingFailureOf,
  runStatus,
  stepRunsOf,
  statusOf,
  titleOf,
} from '../run/progress/status.ts'
import { undoingsOf } from '../run/progress/undoing.ts'
import { nameOfItems } from '../run/state/drops.ts'
import type { Question } from '../run/state/events.ts'
import { lookupFor } from '../run/state/lookup.ts'
import type { RunState, StepRun } from '../run/state/state.ts'
import type { ActSummary, RunSummary, StepSummary } from './json.ts'
import { describeCaution } from './plain.ts'
import { summarisePreset } from './preset.ts'
import { withRollbackFailure } from './rollback-failure.ts'

export function summarise(state: RunState): RunSummary {
  const { run, plan, source, at, by, lock, sharedLock, rehearsal } = state.created
  const { handOff, takenBy } = state
  const stepRuns = stepRunsOf(state)
  const edited = editedGatesOf(state)
  const notes = state.notes.map(({ at, by, text }) => ({ at: new Date(at).toISOString(), by, text }))
  return {
    run,
    status: runStatus(state),
    overrides: stepRuns.filter(({ phase }) => phase === 'overridden').length,
    standing: runStanding(state),
    outcome: isFinished(state) && !state.isAborted ? endingReached(state)?.outcome : undefined,
    title: plan.title,
    file: source.path,
    started: new Date(at).toISOString(),
    updated: new Date(state.updatedAt).toISOString(),
    by,
    handOff: handOff && { at: new Date(handOff.at).toISOString(), by: handOff.by, to: handOff.to },
    takenBy,
    inputs: Object.fromEntries(state.inputs),
    ...summarisePreset(state),
    lock,
    sharedLock:
      sharedLock && 'context' in sharedLock
        ? { context: sharedLock.context, namespace: sharedLock.namespace }
        : sharedLock,
    lockProblem: describeLockProblem(state),
    rehearsal: rehearsal && { fault: rehearsal.fault, folder: rehearsal.folder, unconfined: rehearsal.unconfined },
    owes: debtsOf(state),
    dropped: itemsSetAside(state).map(({ items, step, reason }) => ({ item: nameOfItems(items), step, reason })),
    retryOf: state.created.retry?.run,
    acts: state.isAborted || state.isAborting ? summariseActs(state) : undefined,
    steps: stepRuns.map((stepRun) => ({
      id: stepRun.step.id,
      item: itemsAround(stepRun).at(-1),
      key: stepRun.key,
      title: titleOf(state, stepRun),
      status: statusOf(state, stepRun),
      standing: standingOf(state, stepRun),
      message: withRollbackFailure(state, stepRun, messageOf(state, stepRun) ?? describePendingFailure(state, stepRun)),
      symptoms: symptomsOf(state, stepRun),
      case: stepRun.taken,
      irreversible: stepRun.step.irreversible,
      doubtful: doubtOf(stepRun.step) === undefined ? undefined : true,
    })),
    edited: edited.length ? edited : undefined,
    shown: plan.shown?.length ? plan.shown : undefined,
    notes: notes.length ? notes : undefined,
    reasons: state.reasons.length ? [...state.reasons] : undefined,
  }
}

export function summariseActs(state: RunState): ActSummary[] {
  return undoingsOf(state).map(({ act, outcome }) => {
    const values = ownValues(state, act, rollbackCells)
    return {
      step: act.stepRun.key,
      title: titleOf(state, act.stepRun),
      values: Object.keys(values).length ? values : undefined,
      undo: outcome,
    }
  })
}

function symptomsOf(state: RunState, stepRun: StepRun): string[] | undefined {
  const titles = matchedSymptoms(state, stepRun).map(({ title }) => preview(title, lookupFor(state, stepRun)))
  return titles.length ? titles : undefined
}

export function messageOf(state: RunState, stepRun: StepRun): string | undefined {
  if (stepRun.question) return describeQuestion(state, stepRun.question, stepRun)
  return stepRun.phase === 'idle' ? whyLeftOut(state, stepRun) : stepRun.message
}

function describePendingFailure(state: RunState, stepRun: StepRun): string | undefined {
  const failure = pendingFailureOf(state, stepRun)
  const why = failure?.result?.message ?? 'Nobody saw how its cell ended.'
  return failure && `It did not pass, and ${state.isAborted ? 'did not run again' : 'has not run again yet'}. ${why}`
}

function describeQuestion(state: RunState, question: Question, stepRun: StepRun): string {
  const changed = 'changed' in question && question.changed ? `${question.changed.text} ` : ''
  switch (question.kind) {
    case 'attest':
      return `${changed}Waiting for a person to confirm: ${question.text}`
    case 'approve':
      return `${changed}Waiting for an approval (${describeSignatures(state, stepRun, question)}): ${question.text}`
    case 'type':
      return `${changed}Waiting for a person to type "${question.text}".`
    case 'case':
      return `Waiting for a person to choose a case: ${decisionOf(stepRun.step)
        ?.cases.map(({ id }) => id)
        .join(', ')}.`
    case 'choice':
      return `Waiting for a person to choose whether to run it. ${describeCaution(cautionOf(stepRun.step))}`
    case 'lock':
    case 'debt':
      return question.text
    case 'input': {
      const made = askedAgain(state).filter(({ name }) => question.names.includes(name))
      const descriptions = made.map(({ name, description }) => `${name}: ${description}.`)
      return [`Waiting for a value for ${question.names.join(', ')}.`, ...descriptions].join(' ')
    }
  }
}

/** The words that mark a rehearsal wherever it is shown. */
export function describeRehearsal({ fault, unconfined }: { fault?: string; unconfined?: boolean }): string {
  const reach = unconfined
    ? 'stand-ins, but unconfined, so a cell can change real files'
    : 'stand-ins only, and nothing real is changed'
  return `Rehearsal${fault === undefined ? '' : ` of "${fault}"`}: ${reach}.`
}

/** The run's status, and with it whatever its standing adds. */
export function describeOutcome(summary: RunSummary): string {
  const { status, standing, outcome, overrides, handOff } = summary
  const { length: skips } = doubtfulSkipsIn(summary)
  const caveats = [
    summary.dropped.length && `${plural(summary.dropped.length, 'item')} dropped`,
    overrides && plural(overrides, 'override'),
    summary.edited && `${plural(summary.edited.length, 'step')} edited after failing`,
    skips && `${plural(skips, 'doubtful step')} skipped`,
  ].filter(Boolean)
  const since = standing !== status && standing !== 'passed with caveats' && standing
  const given = handOff && `handed off${handOff.to ? ` to ${handOff.to}` : ''}`
  return [outcome ? `${status} (${outcome})` : status, since, caveats.length && `with ${caveats.join(' and ')}`, given]
    .filter(Boolean)
    .join(', ')
}

export function doubtfulSkipsIn({ steps }: RunSummary): StepSummary[] {
  return steps.filter(({ standing }) => standing === 'skipped as doubtful')
}
