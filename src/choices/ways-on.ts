// The choices at a step that has failed, whose outcome nobody saw, or that is owed.
import { lastAttemptOf } from '../report/place.ts'
import { refusalOf } from '../run/engine/permit.ts'
import { goesOnAfterRecheck } from '../run/progress/edited.ts'
import { isActionAt, isBroken, isWrittenOff } from '../run/progress/parts.ts'
import { currentSteps, hasFailed } from '../run/progress/status.ts'
import type { RunState, StepRun } from '../run/state/state.ts'
import { at, type Choice, MEANINGS, resumeAt } from './choice.ts'
import { describeActions, repeatedActions } from './repeats.ts'

const TRYING_THE_EDIT = 'try the edited check without repeating an action, and go on with the step'
const TRYING_THE_GUARD = { label: 'Try the guard again', meaning: 'go on with the step if the guard holds now' }
const MAY_HAVE_ACTED = 'Its changes may have been made, in whole or in part. Look before you repeat them.'

export function waysOn(state: RunState, stepRun: StepRun): Choice[] {
  const isOwed = isWrittenOff(stepRun)
  const override: Choice = {
    ...{ id: 'override', about: 'failure', label: 'Override', needs: 'reason' },
    meaning: isOwed ? 'say, on record, that it has been done by hand or need not be' : MEANINGS.override,
    warning: isOwed
      ? 'Nothing runs.'
      : stepRun.failedGuard
        ? 'The action then runs. The guard is tried again before the next.'
        : 'The rest of the step then runs.',
    repeatsAction: !isOwed && repeatedActions(state, stepRun, false).length > 0,
    command: resumeAt(state, stepRun.key, '--override REASON'),
    request: { type: 'override', ...at(state, stepRun), pace: 'step', reason: '' },
  }
  return [...tries(state, stepRun), override]
}

/** The ways to try the step again, with the safer one first. */
export function tries(state: RunState, stepRun: StepRun): Choice[] {
  const base = { ...at(state, stepRun), pace: 'step' } as const
  const actions = stepRun.parts.filter((part, index) => isActionAt(stepRun, index) && part.attempt !== undefined)
  const mayHaveActed = stepRun.phase === 'unknown' && actions.length > 0
  const repeated = repeatedActions(state, stepRun, true)
  const words =
    stepRun.question?.kind === 'debt'
      ? { label: 'Do it for those values', meaning: 'do the step for those values' }
      : { label: 'Run again', meaning: `${MEANINGS.rerun}, which repeats ${describeActions(state, stepRun, repeated)}` }
  const rerun: Choice = {
    ...{ id: 'rerun', about: 'failure', ...words },
    warning: mayHaveActed ? MAY_HAVE_ACTED : undefined,
    repeatsAction: repeated.length > 0,
    command: resumeAt(state, stepRun.key, '--rerun'),
    request: { type: 'rerun', ...base },
  }
  const goesOn = goesOnAfterRecheck(stepRun)
  const recheck: Choice = {
    ...{ id: 'recheck', about: 'failure', label: 'Recheck', meaning: goesOn ? TRYING_THE_EDIT : MEANINGS.recheck },
    ...(stepRun.failedGuard && TRYING_THE_GUARD),
    warning: actions.some(isBroken) ? 'If they pass, the step ends overridden.' : undefined,
    repeatsAction: goesOn && repeatedActions(state, stepRun, false).length > 0,
    command: resumeAt(state, stepRun.key, '--recheck'),
    request: { type: 'recheck', ...base },
  }
  const first = { ...rerun, isSuggested: !mayHaveActed }
  if (refusalOf(state, { type: 'recheck', ...base }, false)) return [first]
  // Where the actions went well, or may have, looking again is safer than doing them again.
  const isLookingSafer = mayHaveActed || stepRun.failedGuard || (actions.length > 0 && !actions.some(isBroken))
  return isLookingSafer ? [{ ...recheck, isSuggested: true }, rerun] : [first, recheck]
}

/** The same tries, for all the items of the batch that have failed. */
export function batchTries(state: RunState, stepRun: StepRun): Choice[] {
  const failed = currentSteps(state).filter(hasFailed)
  const { length } = failed
  // The ways on from a guard are for all the items that it has failed.
  if (length < 2 || failed.every((each) => each.failedGuard && each.failedGuard === stepRun.failedGuard)) return []
  const isRepeating = (isFromTop: boolean): boolean =>
    failed.some((each) => (isFromTop || goesOnAfterRecheck(each)) && repeatedActions(state, each, isFromTop).length)
  return tries(state, stepRun).map(({ id }) => {
    const type = id === 'rerun' ? 'rerun' : 'recheck'
    const repeatsAction = isRepeating(type === 'rerun')
    const label = type === 'rerun' ? `Run all ${length} again` : `Recheck all ${length}`
    return {
      ...{ id: `${type}-all`, about: 'batch', label, repeatsAction },
      meaning: `${label.toLowerCase()}${repeatsAction ? ', which repeats their actions' : ''}`,
      command: resumeAt(state, stepRun.key, `--whole-batch --${type}`),
      request: { type, ...at(state, stepRun), pace: 'step', batch: true },
    }
  })
}

/** Only a command can ask for withheld output ahead of a try. The other views reveal it beside the cell. */
export function revealing(state: RunState, stepRun: StepRun): Choice[] {
  const last = stepRun.failedGuard ?? lastAttemptOf(state, stepRun)
  if (!last?.result?.isWithheld) return []
  const way = tries(state, stepRun).find(({ id }) => id === 'rerun' || last.cell.verify)
  if (!way) return []
  return [
    {
      ...{ id: 'reveal', about: 'correction', label: 'Reveal', repeatsAction: way.repeatsAction },
      meaning: `${way.id === 'rerun' ? 'run the step again' : 'recheck'}, and show the output that was withheld`,
      command: resumeAt(state, stepRun.key, `--reveal --${way.id}`),
    },
  ]
}
