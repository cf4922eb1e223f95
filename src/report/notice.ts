// What a person who is not watching is told, by STEPGATE_NOTIFY and by the desktop alike.
import { describeDebt } from '../run/actions/debts.ts'
import { toleratedDrop } from '../run/engine/dropping.ts'
import { isRollback } from '../run/progress/contingencies.ts'
import { isFailure } from '../run/progress/parts.ts'
import { currentSteps, hasFailed, runStatus, titleOf } from '../run/progress/status.ts'
import type { Watch } from '../run/protocol/watch.ts'
import type { Attempt, RunState, StepRun } from '../run/state/state.ts'
import { itemOf } from './place.ts'
import { describeOutcome, messageOf, summarise } from './summary.ts'

export interface Notice {
  event: 'started' | 'waiting' | 'stalled' | 'failed' | 'passed' | 'unresolved' | 'aborted'
  step?: string
  /** The name of the `<End>` with which the run is over. */
  outcome?: string
  message: string
  /** Two notices with the same occasion tell of the same thing, even if a reload has changed the words. */
  occasion: string
}

/** Each failure that stands, and then where the run has come to rest, if that is at no failure. */
export function noticesOf(state: RunState, isBusy: boolean): Notice[] {
  const failed = currentSteps(state).filter(
    (stepRun) => hasFailed(stepRun) && stepRun.failedAt !== undefined && !(isBusy && toleratedDrop(state, stepRun)),
  )
  const rollbacks =
    state.isAborting || state.undoneForItems.size
      ? state.attempts.filter(({ contingency }) => isRollback(contingency))
      : []
  return [
    failed.map((stepRun) => noticeAt(state, stepRun, 'failed', `failed ${stepRun.failedAt} ${itemOf(stepRun)}`)),
    rollbacks.filter(isFailure).map((attempt) => noticeOfRollback(state, attempt)),
    noticeOfRest(state, isBusy, failed.length > 0) ?? [],
  ].flat()
}

function noticeAt(state: RunState, stepRun: StepRun, event: Notice['event'], occasion?: string): Notice {
  const message = `${titleOf(state, stepRun)}: ${messageOf(state, stepRun) ?? 'Waiting for a person to run it.'}`
  return { event, step: stepRun.key, message, occasion: occasion ?? `${state.lastDecision} ${stepRun.key} ${message}` }
}

function noticeOfRollback(state: RunState, { id, key, act, result }: Attempt): Notice {
  const name = act ? `The rollback of "${titleOf(state, act.stepRun)}"` : 'The rollback'
  const message = `${name} did not pass. ${result?.message ?? 'Nobody saw how its cell ended.'}`
  return { event: 'failed', step: key, message, occasion: `rollback ${id}` }
}

function noticeOfRest(state: RunState, isBusy: boolean, hasFailure: boolean): Notice | undefined {
  const [stepRun] = currentSteps(state)
  const status = runStatus(state)
  if (status === 'passed' || status === 'unresolved' || status === 'aborted') {
    const summary = summarise(state)
    const dropped = summary.dropped.length ? [`Dropped: ${summary.dropped.map(({ item }) => item).join(', ')}.`] : []
    const message = [
      `The run is over: ${describeOutcome(summary)}.`,
      ...summary.owes.map(describeDebt),
      ...dropped,
    ].join(' ')
    return { event: status, step: stepRun?.key, outcome: summary.outcome, message, occasion: status }
  }
  const isAtWork = status === 'running' || (isBusy && stepRun?.question?.kind !== 'lock')
  return stepRun && !isAtWork && !hasFailure && !state.isAborting ? noticeAt(state, stepRun, 'waiting') : undefined
}

export function noticeOfStall(state: RunState, { attempt, isHung, prompt, silentSince }: Watch): Notice | undefined {
  if (!isHung) return undefined
  const message = prompt ? `A cell asks: ${prompt}` : 'A cell is silent and uses no CPU. It may be stuck.'
  return {
    event: 'stalled',
    step: state.attempts[attempt - 1]?.key,
    message,
    occasion: `stall ${attempt} ${silentSince}`,
  }
}
