// How flags answer the question that comes before a doubtful step.
import { cautionOf, doubtOf } from '../../plan/plain.ts'
import type { DoubtfulWay, Step } from '../../plan/plan.ts'
import type { Request } from '../protocol/messages.ts'
import type { RunState, StepRun } from '../state/state.ts'

/** What has been chosen in this run holds, so that a step is never tried again in another place unasked. */
export function choiceByFlags(state: RunState, stepRun: StepRun, given?: DoubtfulWay): Request | undefined {
  const at = { slot: stepRun.key, seen: state.seen, byFlag: true }
  const way = given ?? (state.choices.some(({ slot }) => slot === stepRun.key) ? 'run' : state.created.doubtful)
  const onHost = isHostChosen(state, cautionOf(stepRun.step).promptHost)
  if (way === 'run' || !isStillDoubtful(state, stepRun.step)) return { type: 'choose', onHost, ...at }
  return way === 'skip' ? { type: 'skip', ...at } : undefined
}

export function isHostChosen({ choices }: RunState, host: string | undefined): boolean {
  return host !== undefined && choices.findLast(({ promptHost }) => promptHost === host)?.onHost === true
}

/** Where the host is all that is in doubt, a person who has chosen it once has answered. */
export function isStillDoubtful(state: RunState, step: Step): boolean {
  const { doubt, doubtIsIn, promptHost } = cautionOf(step)
  const isAnswered = isHostChosen(state, promptHost) && (!doubt || doubtIsIn === 'login')
  return doubtOf(step) !== undefined && !isAnswered
}
