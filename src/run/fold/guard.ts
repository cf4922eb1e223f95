// What the end of a guard's cell does to the steps that wait for it.
import type { Guard } from '../../plan/plan.ts'
import { inWords } from '../../plan/template.ts'
import { stepsSharing } from '../progress/guards.ts'
import { hasPassed } from '../progress/parts.ts'
import { currentSteps } from '../progress/status.ts'
import { lookupIn } from '../state/lookup.ts'
import type { Attempt, RunState, StepRun } from '../state/state.ts'
import { halt } from './halt.ts'

const hasWaited = ({ result }: Attempt): boolean => (result?.tries ?? 1) > 1

export function endGuardCell(state: RunState, stepRun: StepRun, guard: Guard, attempt: Attempt): void {
  const waiting = stepsSharing(state, stepRun, guard.id).filter(({ phase }) => phase === 'running')
  if (!hasPassed(attempt)) {
    const title = inWords(guard.title, lookupIn(attempt.values, attempt.inputs))
    const message = `The guard “${title}” did not pass, so the action did not start. ${attempt.result?.message ?? ''}`
    for (const each of waiting) {
      halt(each, 'failed', message.trim(), state.seen)
      each.failedGuard = attempt
    }
    return
  }
  // While one guard waited, another may have ceased to hold. One that had to wait itself stands, or the two might never end.
  for (const each of hasWaited(attempt) ? currentSteps(state) : [])
    each.passedGuards = each.passedGuards?.filter((earlier) => earlier.contingency === guard || hasWaited(earlier))
  for (const each of waiting) (each.passedGuards ??= []).push(attempt)
}
