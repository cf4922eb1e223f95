// Where a step stands among its cells and confirmations.
import { runsTheSame } from '../../plan/evidence.ts'
import { isAction } from '../../plan/plan.ts'
import { isOutdated } from '../actions/outdated.ts'
import type { CellResult } from '../state/events.ts'
import type { Attempt, PartState, RunState, StepRun } from '../state/state.ts'

const DONE = new Set<PartState['status']>(['passed', 'attested', 'overridden', 'collected'])

export function isDone(part: PartState | undefined): boolean {
  return part !== undefined && DONE.has(part.status)
}

/** After a pause, the checks that guard the next action no longer prove anything. */
export function expirePreconditions(stepRun: StepRun): void {
  const { parts } = stepRun.step
  const next = stepRun.parts.findIndex((state, index) => !isDone(state) && isActionAt(stepRun, index))
  for (let index = next - 1; index >= 0 && !isActionAt(stepRun, index); index--) {
    const [part, state] = [parts[index], stepRun.parts[index]]
    if (part?.kind === 'cell' && !part.keep && (state?.status === 'passed' || state?.status === 'attested'))
      state.status = 'stale'
  }
}

export function isActionAt(stepRun: StepRun, index: number): boolean {
  const part = stepRun.step.parts[index]
  return part !== undefined && isAction(part)
}

/** The checks after the last action that would really run again. */
export function recheckableParts(state: RunState, stepRun: StepRun): number[] {
  const lastAction = stepRun.step.parts.findLastIndex(isAction)
  return stepRun.step.parts.flatMap((part, index) => {
    if (index <= lastAction || part.kind !== 'cell') return []
    const isKept = part.keep && (stepRun.parts[index]?.status === 'passed' || baselineOf(state, stepRun, index))
    return isKept ? [] : [index]
  })
}

export function isBroken({ status }: PartState): boolean {
  return status === 'failed' || status === 'unknown'
}

/** Whether an override accepts this whole step: a repayment with no failed cell, which may have been done by hand. */
export function isWrittenOff(stepRun: StepRun): boolean {
  return stepRun.scope.debt !== undefined && !stepRun.parts.some(isBroken)
}

/** An attempt whose runner died has ended with no result. */
export function outcomeOf({ result, endedAt }: Attempt): CellResult['outcome'] | 'running' {
  return result?.outcome ?? (endedAt === undefined ? 'running' : 'unknown')
}

/** Whether the cell has ended, and has not passed. Evidence neither passes nor fails. */
export function isFailure(attempt: Attempt): boolean {
  return attempt.endedAt !== undefined && !hasPassed(attempt) && !attempt.cell.evidence
}

/** Whether the cell has passed, or been ticked by hand. */
export function hasPassed(attempt: Attempt | undefined): boolean {
  return attempt?.result?.outcome === 'passed' || attempt?.result?.outcome === 'attested'
}

/** Whether the cell below it in a symptom may run. */
export function letsNextRun(attempt: Attempt | undefined): boolean {
  return hasPassed(attempt) || (attempt?.result?.outcome === 'collected' && !attempt.result.interrupted)
}

/** A baseline goes by its name and not its place, since a reload may put cells above it. */
export function keptKey({ step, key }: StepRun, index: number): string {
  const part = step.parts[index]
  return `${(part?.kind === 'cell' && part.keep && part.capture) || index} ${key}`
}

/** The attempt whose baseline stands for this `keep` cell: the latest that was made from what the cell would read now. */
export function baselineOf(state: RunState, stepRun: StepRun, part: number): Attempt | undefined {
  return state.kept
    .get(keptKey(stepRun, part))
    ?.findLast((attempt) => runsTheSame(attempt.cell, stepRun.step.parts[part]) && !isOutdated(state, stepRun, attempt))
}
