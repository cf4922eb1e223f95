// Says what a run needs next, and from whom. It only asks `permit.ts`.
import { messageOf } from '../../src/report/summary.ts'
import { isAgentsRun } from '../../src/run/engine/agents.ts'
import { refusalOf } from '../../src/run/engine/permit.ts'
import { currentSteps, hasFailed, isFinished, runStatus } from '../../src/run/progress/status.ts'
import type { Request } from '../../src/run/protocol/messages.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { actor } from '../system/actor.ts'

export interface Next {
  who: 'agent' | 'person' | 'nobody'
  /** The tool to call, where the agent can go on. */
  tool?: 'continue_run' | 'recheck_run'
  step?: string
  text: string
}

function refusal(state: RunState, request: Request): string | undefined {
  return refusalOf(state, request, false, actor('agent'))
}

export function requestToContinue(state: RunState): Request {
  return { type: 'run', key: currentSteps(state)[0]?.key ?? '', seen: state.seen, pace: 'on' }
}

/** A check that has failed before its step's first action is tried again by running the step from its top. */
export function requestToRecheck(state: RunState): Request {
  const at = { key: currentSteps(state)[0]?.key ?? '', seen: state.seen, pace: 'on', batch: true } as const
  const [recheck, rerun]: [Request, Request] = [
    { type: 'recheck', ...at },
    { type: 'rerun', ...at },
  ]
  return refusal(state, recheck) && !refusal(state, rerun) ? rerun : recheck
}

/** @param obstacle What only the runner knows to be in the way, as a sentence. */
export function nextOf(state: RunState, obstacle?: string): Next {
  const [stepRun] = currentSteps(state)
  if (!stepRun || isFinished(state)) return { who: 'nobody', text: 'The run is over.' }
  const step = stepRun.key
  const forPerson = (...sentences: (string | undefined)[]): Next => {
    const way = `A person can go on in the page of \`stepgate serve\`, or with \`stepgate resume ${state.created.run}\`.`
    return { who: 'person', step, text: [...sentences, way].filter(Boolean).join(' ') }
  }
  const forAgent = (tool: Next['tool'], text: string): Next => ({ who: 'agent', tool, step, text })
  if (obstacle) return forPerson(obstacle)
  if (state.lockProblem?.kind === 'lost') return forPerson(state.lockProblem.text)
  if (runStatus(state) === 'running' && isAgentsRun(state))
    return forAgent('continue_run', 'A cell is still running. Call continue_run to wait for it.')
  const message = messageOf(state, stepRun)
  const refused = refusal(state, hasFailed(stepRun) ? requestToRecheck(state) : requestToContinue(state))
  if (refused) return forPerson(refused, message)
  if (hasFailed(stepRun))
    return forAgent('recheck_run', `${message ?? ''} Call recheck_run once that may have changed, or tell a person.`)
  return forAgent('continue_run', `${message ?? 'The run has paused.'} Call continue_run to try to go on.`)
}
