// What cells have printed, for an agent. It comes from the recordings, which are masked and have nothing that was held back.
import { cleanOutput } from '../../src/expect/output/text.ts'
import { nameOfCell } from '../../src/report/cell-name.ts'
import type { AttemptRecord } from '../../src/report/json.ts'
import { purposeOf } from '../../src/report/purpose.ts'
import { isFailure, outcomeOf } from '../../src/run/progress/parts.ts'
import { currentSteps } from '../../src/run/progress/status.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { readRecording } from '../store/recording.ts'
import { foremost, type Limits } from './bounded.ts'

const MOST_OUTPUTS = 20
/** More is read than is given, since colour codes and redrawn lines take up room. */
const READ_CHARACTERS = 32 * 1024

export interface Output extends Pick<
  AttemptRecord,
  'attempt' | 'step' | 'purpose' | 'outcome' | 'exit' | 'message' | 'notes' | 'output'
> {
  cell?: string
}

/** The output of the cells at which the run has failed, and then of the latest. */
export function outputsOf(state: RunState): Output[] {
  const failures = new Set(
    currentSteps(state).flatMap(({ key }) => {
      const last = state.lastAttempts.get(key)
      return last && isFailure(last) ? last : []
    }),
  )
  const chosen = foremost(state.attempts, MOST_OUTPUTS, (attempt) =>
    failures.has(attempt) ? -Number.MAX_SAFE_INTEGER : -attempt.id,
  )
  return chosen.map((attempt) => {
    const { id, key, cell, result } = attempt
    const stepRun = state.stepRuns.get(key)
    return {
      attempt: id,
      step: key,
      cell: stepRun && nameOfCell(state, stepRun, cell),
      purpose: purposeOf(attempt),
      outcome: outcomeOf(attempt),
      exit: result?.exit,
      message: result?.message,
      notes: result?.notes,
      output: cleanOutput(readRecording(state.created.run, id, READ_CHARACTERS)),
    }
  })
}

/** Keeps the failures, and the end of each output, which usually says what went wrong. */
export function shortened(outputs: Output[], { entries, characters }: Limits): Output[] {
  const kept = foremost(outputs, entries, ({ outcome }, index) => (outcome === 'failed' ? -outputs.length : -index))
  return kept.map((each) =>
    each.output.length > characters
      ? { ...each, output: `…${each.output.slice(1 - characters)}`.toWellFormed() }
      : each,
  )
}
