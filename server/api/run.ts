import { Readable } from 'node:stream'
import type { DoubtfulWay } from '../../src/plan/plan.ts'
import type { RunSummary } from '../../src/report/json.ts'
import { summarise } from '../../src/report/summary.ts'
import { isAnswered } from '../../src/run/engine/drive.ts'
import { choiceByFlags } from '../../src/run/engine/unattended.ts'
import { currentSteps, hasFailed, isFinished } from '../../src/run/progress/status.ts'
import type { Answers, Request } from '../../src/run/protocol/messages.ts'
import type { RunState, StepRun } from '../../src/run/state/state.ts'
import { loadRunbook } from '../documents/load.ts'
import { Link } from '../runner/connection/link.ts'
import { createRun } from '../runner/start/create.ts'
import { narrow, stepsToTake } from '../runner/start/plain.ts'
import type * as Declared from './declared.d.ts'

/** These bound the memory that an unread stream takes: the larger the pieces of output, the fewer may wait. */
const MOST_UNREAD = { events: 1000, characters: 64 * 1024 * 1024 }

export const run: typeof Declared.run = async (
  file,
  { inputs = {}, preset, cwd, confirmAll = false, doubtful, only: names, rehearse, signal } = {},
) => {
  const { runbook, only } = narrow(loadRunbook(file), names)
  stepsToTake(runbook.plan, { only, doubtful, inputs })
  const { id, secrets } = await createRun({
    file,
    runbook,
    inputs,
    preset,
    cwd,
    only,
    doubtful,
    rehearse,
    via: 'terminal',
  })
  const events = new Readable({ objectMode: true, read: () => undefined })
  const link = await Link.open(id, 'here', 'terminal', {
    event: (event) => events.push(event),
    // As with any viewer, a reader that has fallen behind misses output, and never an event.
    output: (attempt, text) =>
      events.readableLength < Math.min(MOST_UNREAD.events, MOST_UNREAD.characters / text.length) &&
      events.push({ type: 'output', attempt, text }),
  })
  for (const event of link.events) events.push(event)
  const result = runUnattended(link, secrets, { all: confirmAll, given: [] }, signal).finally(() => events.push(null))
  return { id, events, result }
}

/** Takes a new run as far as it goes without a person, and closes the link. `atFailure` may give a way on. */
export async function runUnattended(
  link: Link,
  secrets: Record<string, string>,
  answers: Answers,
  signal?: AbortSignal,
  atFailure?: (stepRun: StepRun) => Request | undefined,
): Promise<RunSummary> {
  const stop = (): void => link.stop()
  signal?.addEventListener('abort', stop)
  try {
    await link.request({ type: 'inputs', inputs: secrets })
    for (
      let stepRun;
      !signal?.aborted && (stepRun = currentSteps(link.state)[0]);
      await link.until(() => link.isAtRest)
    ) {
      const request = hasFailed(stepRun) ? atFailure?.(stepRun) : nextByFlags(link, stepRun, answers, { yes: true })
      if (!request) break
      await link.requestOrRefuse('pace' in request ? { ...request, answers } : request)
    }
    return summarise(link.state)
  } finally {
    signal?.removeEventListener('abort', stop)
    await link.close()
  }
}

/** The request that takes the run on from this step without asking anybody, if there is one. */
export function nextByFlags(
  { state, wasHeld, shellDifferences }: Link,
  stepRun: StepRun,
  answers: Answers,
  { yes, doubtful }: { yes?: boolean; doubtful?: DoubtfulWay },
): Request | undefined {
  const { question } = stepRun
  // Somebody stopped the run, here or in a browser, and `--yes` must not start it again.
  if (wasHeld || hasFailed(stepRun) || isFinished(state) || state.isAborting) return undefined
  if (shellDifferences.length) return undefined
  if (question?.kind === 'choice') return yes ? choiceByFlags(state, stepRun, doubtful) : undefined
  if (question?.kind === 'input') return defaultsFor(state, question.names)
  if (question && question.kind !== 'lock' ? !isAnswered(answers, stepRun, question) : !yes) return undefined
  return { type: 'run', slot: stepRun.key, pace: yes ? 'on' : 'step', seen: state.seen }
}

/** The request that gives late inputs their defaults, where they have one, so that nobody has to be asked. */
function defaultsFor(state: RunState, names: string[]): Request | undefined {
  const specs = state.created.plan.inputs.filter(({ name }) => names.includes(name) && !state.inputs.has(name))
  const inputs = specs.flatMap(({ name, optional, default: value = optional ? '' : undefined }) =>
    value === undefined ? [] : [[name, value] as const],
  )
  return inputs.length ? { type: 'inputs', inputs: Object.fromEntries(inputs) } : undefined
}
