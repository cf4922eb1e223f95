// What a person who is not watching is told, by STEPGATE_NOTIFY and by the desktop alike.
import { currentSteps, runStatus, titleOf } from '../run/progress/status.ts'
import type { Watch } from '../run/protocol/watch.ts'
import type { RunState } from '../run/state/state.ts'
import { describeDebt } from '../run/actions/debts.ts'
import { describeOutcome, messageOf, summarise } from './summary.ts'

export interface Notice {
  event: 'started' | 'waiting' | 'stalled' | 'failed' | 'passed' | 'aborted'
  step?: string
  message: string
  /** This differs between two notices of the same words, such as a second failure of one step. */
  occasion: number
}

/** Where the run stands, unless it is simply at work. */
export function noticeOf(state: RunState, isBusy: boolean): Notice | undefined {
  const [stepRun] = currentSteps(state)
  const status = runStatus(state)
  const occasion = state.lastDecision
  if (status === 'passed' || status === 'aborted') {
    const summary = summarise(state)
    const message = [`The run is over: ${describeOutcome(summary)}.`, ...summary.owes.map(describeDebt)].join(' ')
    return { event: status, step: stepRun?.key, message, occasion }
  }
  if (!stepRun || status === 'running' || (isBusy && stepRun.question?.kind !== 'lock')) return undefined
  const message = `${titleOf(state, stepRun)}: ${messageOf(state, stepRun) ?? 'Waiting for a person to run it.'}`
  return { event: status === 'waiting' ? status : 'failed', step: stepRun.key, message, occasion }
}

export function noticeOfStall(state: RunState, { attempt, isHung, prompt, silentSince }: Watch): Notice | undefined {
  if (!isHung) return undefined
  const message = prompt ? `A cell asks: ${prompt}` : 'A cell is silent and uses no CPU. It may be stuck.'
  return { event: 'stalled', step: state.attempts[attempt - 1]?.slot, message, occasion: silentSince }
}
