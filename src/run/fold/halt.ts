import type { StepRun } from '../state/state.ts'

/** Gives the step its new phase. Whatever leads here has taken time, so the step's guards have to be tried again. */
export function halt(stepRun: StepRun, phase: StepRun['phase'], message: string | undefined, failedAt?: number): void {
  Object.assign(stepRun, { phase, message, failedAt })
  stepRun.question = stepRun.passedGuards = stepRun.guardWaits = stepRun.failedGuard = undefined
}
