// How flags take a run on, where nobody is asked.
import { cautionOf, doubtOf } from '../../plan/plain.ts'
import type { DoubtfulWay, Step } from '../../plan/plan.ts'
import { hasFailed } from '../progress/status.ts'
import type { Answers, Request } from '../protocol/messages.ts'
import type { RunState, StepRun } from '../state/state.ts'
import { caseByFlag, problemWithCaseFlags } from './deciding.ts'
import { isAnswered } from './drive.ts'

export interface Unattended {
  yes?: boolean
  doubtful?: DoubtfulWay
  answers?: Answers
}

/** The request that takes the run on from this step without asking anybody, if there is one. */
export function nextByFlags(
  state: RunState,
  stepRun: StepRun,
  { yes, doubtful, answers }: Unattended,
): Request | undefined {
  const { question } = stepRun
  const at = { key: stepRun.key, seen: state.seen }
  const id = caseByFlag(answers, stepRun)
  const reason = question ? undefined : answers?.reason
  if (id !== undefined && (question?.kind === 'case' || (hasFailed(stepRun) && reason)))
    return problemWithCaseFlags(state, answers, stepRun) ? undefined : { type: 'case', ...at, id, reason, byFlag: true }
  if (hasFailed(stepRun)) return undefined
  if (question?.kind === 'choice') return yes ? choiceByFlags(state, stepRun, doubtful) : undefined
  if (question?.kind === 'input') return defaultsFor(state, question.names)
  if (question && question.kind !== 'lock' ? !isAnswered(answers, stepRun, question) : !yes && id === undefined)
    return undefined
  return { type: 'run', ...at, pace: yes ? 'on' : 'step' }
}

/** The request that gives late inputs their defaults, where they have one, so that nobody has to be asked. */
function defaultsFor(state: RunState, names: string[]): Request | undefined {
  const specs = state.created.plan.inputs.filter(({ name }) => names.includes(name) && !state.inputs.has(name))
  const inputs = specs.flatMap(({ name, optional, default: value = optional ? '' : undefined }) =>
    value === undefined ? [] : [[name, value] as const],
  )
  return inputs.length ? { type: 'inputs', inputs: Object.fromEntries(inputs) } : undefined
}

/** What has been chosen in this run holds, so that a step is never tried again in another place unasked. */
function choiceByFlags(state: RunState, stepRun: StepRun, given?: DoubtfulWay): Request | undefined {
  const at = { key: stepRun.key, seen: state.seen, byFlag: true }
  const way = given ?? (state.choices.some(({ key }) => key === stepRun.key) ? 'run' : state.created.doubtful)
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
