// What it does to a run when an item is set aside. The item's later steps are skipped as the run comes to them.
import { payDebts } from '../actions/debts.ts'
import { currentSteps, hasFailed } from '../progress/status.ts'
import { isPassFor } from '../state/drops.ts'
import type { EventOf } from '../state/events.ts'
import { valuesOf } from '../state/lookup.ts'
import type { RunState, StepRun } from '../state/state.ts'
import { halt } from './halt.ts'

export function drop(state: RunState, stepRun: StepRun, { items, reason, by }: EventOf<'dropped'>): void {
  const value = items.at(-1)?.value ?? ''
  // Where an outer loop's item is dropped, an inner batch may have several of its steps under way.
  for (const each of currentSteps(state)) {
    if (!isPassFor(each.scope, items) || !(each === stepRun || each.values || hasFailed(each))) continue
    each.values = valuesOf(state, each)
    halt(each, 'dropped', reason ?? each.message)
  }
  state.drops.set(value, [...(state.drops.get(value) ?? []), { stepRun, items, by }])
  // A debt that waited for this step to be done for each item may have waited only for this one.
  for (const each of state.unpaid.size ? state.stepRuns.values() : [])
    if (each.step === stepRun.step && !each.scope.debt) payDebts(state, each)
}
