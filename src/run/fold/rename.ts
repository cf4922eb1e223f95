// Gives all that a run remembers of a step to that step's new id: its passes, acts, debts, baselines and attempts.
import type { Step, Renamed } from '../../plan/plan.ts'
import { idAfter, withNewIds } from '../../plan/new-ids.ts'
import type { RunState } from '../state/state.ts'

/** A step run's key is its step's id, and then an item in brackets for each loop. */
export function keyAfter(renamed: Renamed, key: string): string {
  return key.replace(/^[^[]*/, (id) => idAfter(renamed, id))
}

/** The index of step runs is left as it is, since the reload that follows builds it anew. */
export function rename(state: RunState, renamed: Renamed): void {
  // The passes of a loop share one step, and debts are matched by that.
  const steps = new Map<Step, Step>()
  const stepAfter = (step: Step): Step => {
    const after = steps.get(step) ?? withNewIds(step, renamed)
    steps.set(step, after)
    return after
  }
  for (const stepRun of new Set([...state.stepRuns.values(), ...state.acts.map((act) => act.stepRun)]))
    Object.assign(stepRun, { key: keyAfter(renamed, stepRun.key), step: stepAfter(stepRun.step) })
  for (const attempt of state.attempts) {
    attempt.firstKey ??= attempt.key
    Object.assign(attempt, { key: keyAfter(renamed, attempt.key), step: stepAfter(attempt.step) })
  }
  state.lastAttempts = new Map([...state.lastAttempts.values()].map((attempt) => [attempt.key, attempt]))
  for (const choice of state.choices) choice.key = keyAfter(renamed, choice.key)
  const kept: RunState['kept'] = new Map()
  for (const [key, attempts] of state.kept) {
    const after = key.replace(/(?<= ).*/s, (key) => keyAfter(renamed, key))
    kept.set(after, [...(kept.get(after) ?? []), ...attempts])
  }
  state.kept = kept
  const { only, rehearsal } = state.created
  state.created = {
    ...state.created,
    only: only?.map((id) => idAfter(renamed, id)),
    rehearsal: rehearsal && {
      ...rehearsal,
      from: rehearsal.from && keyAfter(renamed, rehearsal.from),
      hurry: rehearsal.hurry && { ...rehearsal.hurry, step: keyAfter(renamed, rehearsal.hurry.step) },
    },
  }
}
