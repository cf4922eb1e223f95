import { describeValues } from '../../run/actions/acts.ts'
import { actsInDebt, debtOf } from '../../run/actions/debts.ts'
import { textAt } from '../../run/state/lookup.ts'
import type { RunState } from '../../run/state/state.ts'
import { nameOf } from '../../report/place.ts'
import { stepsOf } from '../../plan/plan.ts'

export function debtsInWords(state: RunState): string[] {
  const steps = stepsOf(state.created.plan.body)
  return actsInDebt(state).map((act) => {
    const { step, values } = debtOf(state, act)
    const index = steps.findIndex(({ id }) => id === step)
    const owed = textAt(state, act.stepRun, steps[index]?.title ?? step)
    return `Step ${index + 1}, “${owed}”, because “${nameOf(state, act.stepRun)}” has acted${values ? ` with ${describeValues(values)}` : ''}.`
  })
}

export function formatTime(milliseconds: number): string {
  return new Date(milliseconds).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })
}

export function formatElapsed(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000))
  const minutes = Math.floor(seconds / 60)
  if (minutes === 0) return `${seconds}s`
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`
}
