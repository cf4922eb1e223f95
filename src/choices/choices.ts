// The one place that says what may be done next, and in which order.
import { refusalOf } from '../run/engine/permit.ts'
import { currentSteps, hasFailed, isFinished } from '../run/progress/status.ts'
import type { RunState, StepRun } from '../run/state/state.ts'
import { answers, skip, starts } from './answers.ts'
import { caseChoices, recollections } from './cases.ts'
import type { Choice } from './choice.ts'
import { corrections } from './corrections.ts'
import { endings } from './endings.ts'
import { droppedChoices, itemChoices, retrying } from './items.ts'
import { lockChoices } from './lock.ts'
import { repeatedActions } from './repeats.ts'
import { symptomChoices } from './symptoms.ts'
import { batchTries, revealing, waysOn } from './ways-on.ts'

const OTHERS_REPEAT = 'Other items of the batch then repeat an action.'

/**
 * @param isBusy Whether the runner is taking steps, or waits for the lock.
 * @param stepRun In a batch, the item that is on show. The default is the one that most needs a person.
 */
export function choicesOf(state: RunState, isBusy: boolean, stepRun = currentSteps(state)[0]): Choice[] {
  if (state.handOff) return []
  if (!stepRun || isFinished(state)) return retrying(state)
  const others = isBusy
    ? whileBusy(state)
    : [
        ...(state.isAborting ? [] : [...withBatch(state, stepRun), ...droppedChoices(state)]),
        ...recollections(state),
        ...endings(state),
      ]
  return [...lockChoices(state, stepRun), ...others].filter((choice) => isAllowed(state, choice, isBusy))
}

function whileBusy({ created }: RunState): Choice[] {
  const base = { about: 'start', repeatsAction: false } as const
  return [
    { ...base, id: 'follow', label: 'Follow', meaning: 'follow it again', command: `resume ${created.run}` },
    { ...base, id: 'stop', label: 'Stop', meaning: 'stop the cell and all its children', request: { type: 'stop' } },
  ]
}

/** Whatever lets one item of a batch go on lets the others go on too. */
function withBatch(state: RunState, stepRun: StepRun): Choice[] {
  const choices = atStep(state, stepRun)
  const others = state.lastRestart ? currentSteps(state).filter((each) => each !== stepRun) : []
  if (!others.some((each) => repeatedActions(state, each, false).length)) return choices
  const goesOn = ({ id, about }: Choice): boolean =>
    ['start', 'answer', 'failure', 'batch'].includes(about) &&
    !['skip', 'inputs', 'request', 'drop', 'drop-all', 'roll-back-item'].includes(id)
  return choices.map((choice) =>
    goesOn(choice) && !choice.repeatsAction
      ? { ...choice, repeatsAction: true, warning: `${choice.warning ?? ''} ${OTHERS_REPEAT}`.trim() }
      : choice,
  )
}

function atStep(state: RunState, stepRun: StepRun): Choice[] {
  const { question } = stepRun
  const always = [skip(state, stepRun), ...corrections(state, stepRun)]
  if (question?.kind === 'debt') return [...waysOn(state, stepRun), ...always]
  if (hasFailed(stepRun))
    return [
      ...caseChoices(state, stepRun),
      ...waysOn(state, stepRun),
      ...batchTries(state, stepRun),
      ...itemChoices(state, stepRun),
      skip(state, stepRun),
      ...symptomChoices(state, stepRun),
      ...corrections(state, stepRun),
      ...revealing(state, stepRun),
    ]
  if (question?.kind === 'case') return [...caseChoices(state, stepRun), ...always]
  if (question && question.kind !== 'lock') return [...answers(state, stepRun, question), ...always]
  return [...starts(state, stepRun), ...caseChoices(state, stepRun), ...always]
}

/** A request that still lacks a reason is judged as if it had one. What else it may lack is checked when it is made. */
function isAllowed(state: RunState, { id, request, needs }: Choice, isBusy: boolean): boolean {
  // Each rollback is listed because it is open, and asking about each would take long in a large fleet.
  if (id === 'roll-back') return !state.running.size
  if (!request || needs === 'text' || needs === 'key') return true
  const isReason = needs === 'reason' || needs === 'pastIrreversible'
  return !refusalOf(state, isReason ? { ...request, [needs]: 'to come' } : request, isBusy)
}
