import type { StepRun } from '../state/state.ts'
import { isActionAt, isBroken, isDone } from './parts.ts'

/**
 * Whether a step that has acted goes on with a check or an `expect` that a reload has mended. No failed cell is left then,
 * so a recheck accepts nothing unproven, even where an action is still to come.
 */
export function standsAtEditedCheck(stepRun: StepRun): boolean {
  const { isEdited, phase, parts, step } = stepRun
  if (!isEdited || phase !== 'failed' || parts.some(isBroken)) return false
  if (parts.some(({ isToBeJudged }) => isToBeJudged)) return true
  const lastAction = parts.findLastIndex((part, index) => isActionAt(stepRun, index) && isDone(part))
  const next = step.parts.find((part, index) => index > lastAction && part.kind === 'cell' && !isDone(parts[index]))
  return lastAction >= 0 && next?.kind === 'cell' && next.verify
}

/** Whether a recheck takes the step on from where it stands, and so may start an action. */
export function goesOnAfterRecheck(stepRun: StepRun): boolean {
  return stepRun.failedGuard !== undefined || standsAtEditedCheck(stepRun)
}
