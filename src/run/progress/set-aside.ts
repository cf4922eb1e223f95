// The items for which a run has not done its work: those that it dropped, and those that it was to take again and did not.
import { stepsOf } from '../../plan/plan.ts'
import { dropFor, dropsOf, isPassFor } from '../state/drops.ts'
import type { SetAside } from '../state/events.ts'
import type { RunState, Scope } from '../state/state.ts'
import { scopesAround, stepRunsIn } from '../state/tree.ts'
import { isFinished } from './status.ts'

export function itemsSetAside(state: RunState): SetAside[] {
  const own = dropsOf(state).map(({ items, stepRun: { key, message = '' } }) => ({ items, step: key, reason: message }))
  return [...own, ...itemsNotRetried(state)]
}

/** A condition, another case or an ending may have led a run round the very items that it was started for. */
export function itemsNotRetried(state: RunState): SetAside[] {
  const { retry, plan } = state.created
  if (!retry || !isFinished(state)) return []
  const ids = new Set(stepsOf(plan.body).map(({ id }) => id))
  const passesFor = ({ items, step }: Omit<SetAside, 'reason'>): Scope[] => {
    const stepRun = state.stepRuns.get(step)
    // The runbook may have been mended between the two runs, and then any pass of the item counts.
    if (!ids.has(step.replace(/\[.*/s, '')))
      return [...state.groups.values()].flatMap(({ passes }) => passes).filter((pass) => isPassFor(pass, items))
    return stepRun
      ? scopesAround(stepRun)
          .filter(({ item }) => item !== undefined)
          .slice(-1)
      : []
  }
  const wasTaken = ({ children }: Scope): boolean =>
    children.flatMap(stepRunsIn).some(({ phase, isNotTaken }) => phase !== 'idle' && !isNotTaken)
  return retry.dropped
    .filter((earlier) => !dropFor(state, earlier.items) && !passesFor(earlier).some(wasTaken))
    .map((earlier) => ({ ...earlier, reason: `Run ${retry.run} dropped it, and this run has not come to it.` }))
}
