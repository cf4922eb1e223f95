// Applies the new ids that `renaming.ts` has found. A page needs this to read a run, and that file only for a reload.
import type { Renamed, Step } from './plan.ts'

export function idAfter(renamed: Renamed, id: string): string {
  return (Object.hasOwn(renamed, id) && renamed[id]) || id
}

export function reversed(renamed: Renamed): Renamed {
  return Object.fromEntries(Object.entries(renamed).map(([before, after]) => [after, before]))
}

export function withNewIds(step: Step, renamed: Renamed): Step {
  const [id, owes] = [idAfter(renamed, step.id), step.owes && idAfter(renamed, step.owes)]
  // The order of the keys is kept, because steps are compared as JSON.
  return id === step.id && owes === step.owes ? step : { ...step, id, ...(owes && { owes }) }
}
