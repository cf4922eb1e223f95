// A run as an agent is given it: what `--json` prints, with output and with what is needed next.
import { choicesOf } from '../../src/choices/choices.ts'
import { summariseWith } from '../../src/choices/json.ts'
import type { StepSummary } from '../../src/report/json.ts'
import { currentSteps, runStatus } from '../../src/run/progress/status.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { bounded, foremost } from './bounded.ts'
import { nextOf } from './next.ts'
import { type Output, outputsOf, shortened } from './outputs.ts'

export interface Circumstances {
  /** Why the runner did not do what the call asked. */
  refused?: string
  /** What only the runner knows to be in the way, which a person has to see to. */
  obstacle?: string
}

export function runAnswer(state: RunState, { refused, obstacle }: Circumstances = {}): object {
  const summary = summariseWith(state, choicesOf(state, runStatus(state) === 'running'))
  const whole = { refused, next: nextOf(state, obstacle), ...summary, outputs: outputsOf(state) }
  return stepsAnswer(whole, state.attempts.length, currentSteps(state)[0]?.key)
}

/** Of too many steps, this keeps those that went wrong and those nearest to the current one. `counts` covers them all. */
export function stepsAnswer(
  whole: { steps: StepSummary[]; outputs: Output[] },
  attempts: number,
  current?: string,
): object {
  const found = whole.steps.findIndex(({ key }) => key === current)
  const centre = found < 0 ? whole.steps.length : found
  const groups = Map.groupBy(whole.steps, ({ status }) => status)
  const counts = Object.fromEntries([...groups].map(([status, { length }]) => [status, length]))
  return bounded((limits) => {
    const steps = foremost(whole.steps, limits.entries, ({ status }, index) =>
      status === 'failed' || status === 'unknown' ? -1 : Math.abs(index - centre),
    )
    const outputs = shortened(whole.outputs, limits)
    const lost = Object.entries({ steps: whole.steps.length - steps.length, outputs: attempts - outputs.length })
    return { ...whole, counts, steps, outputs, leftOut: Object.fromEntries(lost.filter(([, count]) => count)) }
  })
}
