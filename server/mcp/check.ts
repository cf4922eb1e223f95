// Tries a runbook's checks for an agent. A check is no run, so it ends with its call.
import { tryChecks } from '../check/check.ts'
import type { Runbook } from '../documents/load.ts'
import type { Link } from '../runner/connection/link.ts'
import { inputsInEnvironment, presetIn } from '../runner/start/create.ts'
import { Refusal } from '../system/refusal.ts'
import type { Call } from './calls.ts'
import { type Output, outputsOf } from './outputs.ts'
import { stepsAnswer } from './run-answer.ts'
import type { Given } from './runs.ts'

/** Nobody can answer a check that waits at a prompt, and a client need not ever cancel. */
const LONGEST_CHECK_MINUTES = 10

/** @throws Refusal */
export async function checkRunbook(runbook: Runbook, given: Given, { signal, observer }: Call): Promise<object> {
  const { plan } = runbook
  const inputs = { ...inputsInEnvironment(plan), ...presetIn(plan, given.preset)?.values, ...given.inputs }
  const ended = AbortSignal.any([signal, AbortSignal.timeout(LONGEST_CHECK_MINUTES * 60_000)])
  let outputs: Output[] = []
  let attempts = 0
  const watch = async (link: Link): Promise<void> => {
    ended.onabort = () => link.stop()
    if (ended.aborted) link.stop()
    await link.rested().finally(() => (ended.onabort = null))
    if (ended.aborted)
      throw new Refusal(`The checks were cancelled, or took over ${LONGEST_CHECK_MINUTES} minutes. They prove nothing.`)
    // The recordings are removed before the result is known.
    outputs = outputsOf(link.state)
    attempts = link.state.attempts.length
  }
  const result = await tryChecks({ runbook, inputs, via: 'agent', observer, watch })
  return stepsAnswer({ ...result, outputs }, attempts)
}
