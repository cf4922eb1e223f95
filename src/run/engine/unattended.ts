// How flags answer the question that comes before a doubtful step, or before one whose prompt names a host.
import { doubtOf, cautionOf } from '../../plan/plain.ts'
import type { DoubtfulWay } from '../../plan/plan.ts'
import type { Request } from '../protocol/messages.ts'
import type { RunState, StepRun } from '../state/state.ts'

/** What has been chosen in this run holds, so that a step is never tried again in another place unasked. */
export function choiceByFlags(state: RunState, stepRun: StepRun, given?: DoubtfulWay): Request | undefined {
  const at = { slot: stepRun.key, seen: state.seen, byFlag: true }
  const way = given ?? (state.choices.some(({ slot }) => slot === stepRun.key) ? 'run' : state.created.doubtful)
  if (doubtOf(stepRun.step) && way !== 'run') return way === 'refuse' ? undefined : { type: 'skip', ...at }
  return { type: 'choose', onHost: isHostChosen(state, cautionOf(stepRun.step).promptHost), ...at }
}

export function isHostChosen({ choices }: RunState, host: string | undefined): boolean {
  return host !== undefined && choices.findLast(({ promptHost }) => promptHost === host)?.onHost === true
}
