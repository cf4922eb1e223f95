// Runs one scenario of a rehearsal to wherever it stops, and says whether that was the right place.
import { cleanOutput } from '../../src/expect/clean.ts'
import { formatPlace } from '../../src/runbook/diagnostic.ts'
import { currentSlots } from '../../src/run/frontier.ts'
import type { RunState } from '../../src/run/state.ts'
import { runStatus } from '../../src/run/status.ts'
import { messageOf } from '../../src/report/summary.ts'
import { defaultsFor } from '../cli/late-inputs.ts'
import { Link } from '../runner/link.ts'
import { Refusal } from '../refusal.ts'
import { createRun } from '../runner/create.ts'
import type { Runbook } from '../runner/load.ts'
import { readRecording } from '../store/recording.ts'
import { INCOMPLETE } from './misses.ts'
import { answering } from './operator.ts'
import { type Fault, readScript } from './script.ts'

export const BEFORE_START = 'before-start'
/** Nobody is there to answer a prompt or press Stop. */
const LONGEST_CELL_MS = 60_000

export interface Trial {
  /** Missing where the scenario went as it should. */
  problem?: string
  /** The place of the cell that stopped the run. */
  caughtBy?: string
  /** The end of that cell's output, for a problem. */
  output?: string
}

interface Stop extends Omit<Trial, 'problem'> {
  at: string[]
  isFailure: boolean
  message: string
}

export async function tryScenario(
  runbook: Runbook,
  name: string | undefined,
  fault: Fault | undefined,
  signal: AbortSignal,
): Promise<Trial> {
  const stop = await runUntilStop(runbook, name, signal)
  if (!stop) return { problem: fault && `The fault got through: the run passed, but had to stop at ${fault.stops}.` }
  const { at, isFailure, message, caughtBy, output = '' } = stop
  if (!fault || !isFailure || message.includes(INCOMPLETE))
    return { problem: `It stopped at ${at[0]}: ${message}`, output }
  if (!at.includes(fault.stops)) return { problem: `It stopped at ${at[0]}, not at ${fault.stops}: ${message}`, output }
  if (fault.says !== undefined && !new RegExp(fault.says, 'm').test(`${message}\n${output}`)) {
    return { problem: `It stopped at ${at[0]}, but did not say /${fault.says}/: ${message}`, output }
  }
  return { caughtBy }
}

async function runUntilStop(
  runbook: Runbook,
  fault: string | undefined,
  signal: AbortSignal,
): Promise<Stop | undefined> {
  const rehearse = { fault, longestMs: LONGEST_CELL_MS }
  const made = await createRun({ file: runbook.source.path, runbook, inputs: {}, via: 'terminal', rehearse }).catch(
    (error: unknown) => {
      if (error instanceof Refusal) return error
      throw error
    },
  )
  if (made instanceof Refusal) return { at: [BEFORE_START], isFailure: true, message: made.message }

  const { answers, reruns } = readScript(runbook.source.path)
  const link: Link = await Link.open(
    made.id,
    'here',
    'terminal',
    answering(answers, () => link),
  )
  const stop = (): void => link.send({ type: 'request', id: 0, request: { type: 'stop' } })
  signal.addEventListener('abort', stop)
  try {
    await link.request({ type: 'inputs', inputs: made.secrets })
    const rerun = new Set<string>()
    while (!signal.aborted) {
      const [slot] = currentSlots(link.state)
      const isRerun = slot?.phase === 'failed' && !rerun.has(slot.key) && reruns.includes(slot.step.id)
      if (isRerun && !slot.message?.includes(INCOMPLETE)) rerun.add(slot.key)
      else if (runStatus(link.state) !== 'waiting') break
      const defaults = slot?.question?.kind === 'input' && defaultsFor(link.state, slot.question.names)
      if (!slot || defaults === undefined) break
      await link.request(
        defaults || {
          type: isRerun ? 'rerun' : 'run',
          slot: slot.key,
          pace: 'on',
          seen: link.state.seen,
          answers: { all: true, given: [] },
        },
      )
      await link.until(() => link.isAtRest)
    }
  } finally {
    signal.removeEventListener('abort', stop)
    await link.close()
  }
  return stopOf(link.state)
}

function stopOf(state: RunState): Stop | undefined {
  const [slot] = currentSlots(state)
  if (!slot) return undefined
  const attempt = state.attempts[(slot.parts.find(({ status }) => status === 'failed')?.attempt ?? 0) - 1]
  return {
    at: [slot.key, slot.step.id],
    isFailure: slot.phase === 'failed',
    message: messageOf(state, slot) ?? 'It was interrupted.',
    caughtBy: attempt && formatPlace(attempt.cell.place),
    output: attempt && cleanOutput(readRecording(state.created.run, attempt.id)),
  }
}
