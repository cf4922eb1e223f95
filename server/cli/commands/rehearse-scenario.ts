// Runs one scenario of a rehearsal to wherever it stops, and says whether that was the right place.
import { cleanOutput } from '../../../src/expect/output/text.ts'
import { decisionOf } from '../../../src/plan/branches.ts'
import { type Step, stepsOf } from '../../../src/plan/plan.ts'
import { messageOf } from '../../../src/report/summary.ts'
import { decidingEnd } from '../../../src/run/progress/branches.ts'
import { currentSteps } from '../../../src/run/progress/status.ts'
import type { Rehearsal } from '../../../src/run/state/events.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import { formatPosition } from '../../../src/runbook/source/diagnostic.ts'
import { OpenRun } from '../../api/open-run.ts'
import type { Runbook } from '../../documents/load.ts'
import { NoConfinement } from '../../rehearsal/confine.ts'
import { readScript, type Fault, type Way, wayIn } from '../../rehearsal/script.ts'
import { decisionsOf, describeEnding, missedCaseIn, wrongCaseIn, wrongEndingOf } from '../../rehearsal/way.ts'
import { INCOMPLETE } from '../../rehearsal/misses.ts'
import type { Link, LinkObserver } from '../../runner/connection/link.ts'
import { readRecording } from '../../store/recording.ts'
import { Refusal } from '../../system/refusal.ts'

export const BEFORE_START = 'before-start'
/** A cell gets a time limit, because nobody is there to answer a prompt or press Stop. */
const LONGEST_CELL_MS = 60_000

export interface ScenarioResult {
  /** Missing where the scenario went as it should. */
  problem?: string
  /** Where it stopped or how it ended, if that was right. */
  went?: string
  /** The cases that it took, if it went as it should. */
  cases?: string[]
  /** The place of the cell that stopped the run. */
  caughtBy?: string
  /** The end of that cell's output, for a problem. */
  output?: string
}

interface Stop extends Pick<ScenarioResult, 'caughtBy' | 'output'> {
  at: string[]
  isFailure: boolean
  message: string
}

export async function tryScenario(
  runbook: Runbook,
  scenario: Pick<Rehearsal, 'fault' | 'unconfined'>,
  fault: Fault | undefined,
  signal: AbortSignal,
): Promise<ScenarioResult> {
  const ended = await rehearseOnce(runbook, scenario, signal)
  return judgeScenario(ended, wayIn(readScript(runbook.source.path), scenario.fault), fault)
}

export function judgeScenario(ended: RunState | Refusal, way: Way, fault: Fault | undefined): ScenarioResult {
  if (ended instanceof Refusal) {
    const result = judgeStop({ at: [BEFORE_START], isFailure: true, message: ended.message }, fault)
    const problem = Object.keys(way.takes).length ? 'It was refused, and so took no case.' : undefined
    return { problem, ...result }
  }
  const stop = stopOf(ended)
  const result = stop ? judgeStop(stop, fault) : judgeEnd(ended, way, fault)
  // A wrong case explains whatever went wrong after it, and a wrong stop explains a case that was never reached.
  const problem = wrongCaseIn(ended, way) ?? result.problem ?? missedCaseIn(ended, way)
  if (problem) return { problem, output: result.output }
  return { ...result, cases: decisionsOf(ended).map(({ step, taken }) => caseName(step, taken)) }
}

/** A case of an included runbook has one name, whichever runbook includes it. */
export function caseName({ place }: Step, id: string): string {
  return `${formatPosition(place)} ${id}`
}

function judgeStop({ at, isFailure, message, caughtBy, output = '' }: Stop, fault?: Fault): ScenarioResult {
  if (fault?.stops === undefined || !isFailure || message.includes(INCOMPLETE))
    return { problem: `It stopped at ${at[0]}: ${message}`, output }
  if (!at.includes(fault.stops)) return { problem: `It stopped at ${at[0]}, not at ${fault.stops}: ${message}`, output }
  if (!isSaid(fault, `${message}\n${output}`))
    return { problem: `It stopped at ${at[0]}, but did not say /${fault.says}/: ${message}`, output }
  return { caughtBy, went: `stopped at ${fault.stops}` }
}

function judgeEnd(state: RunState, way: Way, fault?: Fault): ScenarioResult {
  const went = describeEnding(state)
  if (fault?.stops !== undefined)
    return { problem: `The fault got through: the run ${went}, but had to stop at ${fault.stops}.` }
  const said = [...decisionsOf(state), decidingEnd(state)].map((stepRun) => stepRun?.message ?? '').join('\n')
  const unsaid = isSaid(fault, said) ? undefined : `It ${went}, but did not say /${fault?.says}/.`
  const problem = wrongEndingOf(state, way) ?? unsaid
  return problem ? { problem, output: said } : { went }
}

function isSaid(fault: Fault | undefined, text: string): boolean {
  return fault?.says === undefined || new RegExp(fault.says, 'm').test(text)
}

/** With a mutation, the run ends with the attempt that has it, unless that passes and a `<Choose>` may yet tell. */
export async function rehearseOnce(
  runbook: Runbook,
  scenario: Pick<Rehearsal, 'fault' | 'mutation' | 'unconfined'>,
  signal: AbortSignal,
): Promise<RunState | Refusal> {
  const rehearse = { ...scenario, longestMs: LONGEST_CELL_MS }
  const script = readScript(runbook.source.path)
  const { answers, reruns } = script
  const cases = Object.entries(wayIn(script, scenario.fault).choose).map(([step, id]) => ({ step, id }))
  const hasCases = stepsOf(runbook.plan.body).some(decisionOf)
  const done = new AbortController()
  const observer: LinkObserver = {
    ...answering(answers, () => run),
    event: (event) => {
      const isMutated = event.type === 'cell-ended' && event.attempt === scenario.mutation?.attempt
      if (isMutated && !(hasCases && event.outcome === 'passed')) done.abort()
    },
  }
  let run: OpenRun
  try {
    const wanted = { file: runbook.source.path, runbook, inputs: {}, via: 'terminal', rehearse } as const
    run = await OpenRun.create(wanted, { where: 'here', observer })
  } catch (error) {
    if (error instanceof Refusal && !(error instanceof NoConfinement)) return error
    throw error
  }
  const rerun = new Set<string>()
  await run
    .goOn({
      yes: true,
      answers: { all: true, given: [], cases, reason: cases.length ? 'The rehearsal file chooses it.' : undefined },
      signal: AbortSignal.any([signal, done.signal]),
      decide({ key, step, phase, message }, byFlags) {
        if (phase !== 'failed' || rerun.has(key) || !reruns.includes(step.id) || message?.includes(INCOMPLETE))
          return byFlags
        rerun.add(key)
        return { type: 'rerun', key, pace: 'on', seen: run.state.seen }
      },
    })
    .finally(() => run.close())
  return run.state
}

function stopOf(state: RunState): Stop | undefined {
  const [stepRun] = currentSteps(state)
  if (!stepRun) return undefined
  const attempt =
    stepRun.failedGuard ?? state.attempts[(stepRun.parts.find(({ status }) => status === 'failed')?.attempt ?? 0) - 1]
  return {
    at: [stepRun.key, stepRun.step.id],
    isFailure: stepRun.phase === 'failed',
    message: messageOf(state, stepRun) ?? 'It was interrupted.',
    caughtBy: attempt && formatPosition(attempt.cell.place),
    output: attempt && cleanOutput(readRecording(state.created.run, attempt.id)),
  }
}

/** Answers each prompt as its text appears. `link` is asked for only once there is output. */
function answering(answers: Record<string, string>, link: () => Link): LinkObserver {
  const unanswered = new Map<number, string>()
  const longest = Math.max(1, ...Object.keys(answers).map(({ length }) => length))
  return {
    output(attempt, text) {
      const seen = (unanswered.get(attempt) ?? '') + text
      const [, answer] = Object.entries(answers).find(([prompt]) => seen.includes(prompt)) ?? []
      unanswered.set(attempt, answer === undefined ? seen.slice(-longest) : '')
      if (answer !== undefined) link().send({ type: 'keys', attempt, data: `${answer}\r` })
    },
  }
}
