// Starts and moves runs for an agent. Their runners are detached, so a cell outlives the call and this process.
import { once } from 'node:events'
import { describeOtherShell } from '../../src/plan/shell.ts'
import { isAgentsRun, isServersSecret } from '../../src/run/engine/agents.ts'
import type { Request } from '../../src/run/protocol/messages.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { OpenRun } from '../api/open-run.ts'
import { inputsOf } from '../check/like.ts'
import type { Runbook } from '../documents/load.ts'
import { createRun, inputsInEnvironment } from '../runner/start/create.ts'
import { fetchSecretsAgain } from '../runner/value-commands.ts'
import { actor } from '../system/actor.ts'
import type { Call } from './calls.ts'
import { nextOf, requestToContinue, requestToRecheck } from './next.ts'
import { refuseSecondRun } from './second-run.ts'
import { runAnswer } from './run-answer.ts'
import { Turns } from '../system/turns.ts'

export interface Given {
  inputs: Record<string, string>
  preset?: string
}

export interface Waiting extends Call {
  seconds: number
}

/** Runs are made and moved one at a time, so that each start sees the one before it. */
const turns = new Turns()

/** @throws Refusal */
export async function startRun(runbook: Runbook, given: Given, waiting: Waiting): Promise<object> {
  const start = async (): Promise<[OpenRun, string | undefined]> => {
    if (actor('agent').mayAct) refuseSecondRun(runbook, given)
    const { id, secrets } = await createRun({ file: runbook.source.path, runbook, ...given, via: 'agent' })
    const run = await open(id, waiting)
    // Nothing starts for a client that has given up, since it will never learn the run's id.
    return [run, await closingOnError(run, () => (waiting.signal.aborted ? undefined : goOn(run, secrets)))]
  }
  const [run, refused] = await turns.run(start)
  return follow(run, refused, waiting)
}

export function continueRun(stored: RunState, waiting: Waiting): Promise<object> {
  return move(stored, waiting, async (run) => (run.isAtRest ? goOn(run) : undefined))
}

export function recheckRun(stored: RunState, waiting: Waiting): Promise<object> {
  return move(stored, waiting, async (run) => (await handOverSecrets(run)) ?? run.request(requestToRecheck(run.state)))
}

/** Two runs may have been started where neither could act. Only one of them may come to it. @throws Refusal */
async function move(
  stored: RunState,
  waiting: Waiting,
  ask: (run: OpenRun) => Promise<string | undefined>,
): Promise<object> {
  if (!isAgentsRun(stored)) return refusedAnswer(stored)
  const { created, acts } = stored
  const inputs = inputsOf(created.plan, stored)
  const [run, refused] = await turns.run(async () => {
    if (actor('agent').mayAct && !acts.length) refuseSecondRun(created, { inputs }, created.run)
    const opened = await open(created.run, waiting)
    return [opened, await closingOnError(opened, () => ask(opened))] as const
  })
  return follow(run, refused, waiting)
}

/** @throws Refusal */
export async function addNote(stored: RunState, text: string): Promise<object> {
  const { run } = stored.created
  const request: Request = { type: 'note', text }
  // A person who resumes their own run must not find a runner that has the agent's environment.
  await OpenRun.requestOnce(run, { via: 'agent', where: isAgentsRun(stored) ? 'detached' : 'here' }, request)
  return { run, noted: true }
}

function open(id: string, { observer }: Call): Promise<OpenRun> {
  return OpenRun.open(id, { via: 'agent', where: 'detached', observer })
}

/** A person's run is not even opened, since that would start its runner. */
function refusedAnswer(state: RunState): object {
  return runAnswer(state, { refused: nextOf(state).text })
}

async function closingOnError<T>(run: OpenRun, work: () => T): Promise<Awaited<T>> {
  try {
    return await work()
  } catch (error) {
    await run.close()
    throw error
  }
}

/** Resolves to the runner's refusal. A run that waits for a person is left as it is, which is no refusal. */
async function goOn(run: OpenRun, secrets?: Record<string, string>): Promise<string | undefined> {
  const refused = await handOverSecrets(run, secrets)
  if (refused || nextOf(run.state).tool !== 'continue_run') return refused
  const refusal = await run.request(requestToContinue(run.state))
  // Where another call has started something first, this one follows it.
  return run.isBusy ? undefined : refusal
}

/** A runner takes declared secrets from the environment itself. It has to be given those that come in other ways. */
async function handOverSecrets(run: OpenRun, known?: Record<string, string>): Promise<string | undefined> {
  const { state, lostInputs } = run
  const lost = lostInputs.filter((name) => isServersSecret(state, name))
  if (!lost.length) return undefined
  const atHand = inputsInEnvironment(state.created.plan)
  const secrets = known ?? { ...atHand, ...(await fetchSecretsAgain(state, lost, atHand, 'agent')) }
  const inputs = Object.entries(secrets).filter(([name]) => lost.includes(name))
  return inputs.length ? run.request({ type: 'inputs', inputs: Object.fromEntries(inputs) }) : undefined
}

/** Waits until the run rests, a cell asks something or the time is up, and then leaves the run to its runner. */
async function follow(run: OpenRun, refused: string | undefined, { signal, seconds }: Waiting): Promise<object> {
  const ended = AbortSignal.any([signal, AbortSignal.timeout(seconds * 1000)])
  try {
    if (!refused && !ended.aborted)
      await Promise.race([run.until(() => run.isAtRest || promptIn(run) !== undefined), once(ended, 'abort')])
    return runAnswer(run.state, { refused, obstacle: obstacleIn(run) })
  } finally {
    await run.close()
  }
}

function promptIn({ watches }: OpenRun): string | undefined {
  return [...watches.values()].find(({ prompt }) => prompt)?.prompt
}

function obstacleIn(run: OpenRun): string | undefined {
  const prompt = promptIn(run)
  if (prompt) return `The running cell seems to ask “${prompt}”, which only a person may answer.`
  return run.isAtRest && run.shellDifferences.length ? describeOtherShell(run.shellDifferences) : undefined
}
