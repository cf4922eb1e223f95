import type { RunEvent } from '../run/state/events.ts'
import type { Shift } from './json.ts'

/** Who took the run through which steps. It is undefined where that was one person, or one program, throughout. */
export function shiftsIn(events: RunEvent[]): Shift[] | undefined {
  const shifts: (Omit<Shift, 'steps'> & { steps: Set<string> })[] = []
  for (const event of events) {
    const by =
      'by' in event && ('slot' in event || ['created', 'taken', 'aside-started'].includes(event.type)) && event.by
    const last = shifts.at(-1)?.by
    if (by && (by.user !== last?.user || by.client !== last.client))
      shifts.push({ at: new Date(event.at).toISOString(), by, steps: new Set() })
    if ('slot' in event && (event.type === 'cell-started' || (by && event.type !== 'step-started')))
      shifts.at(-1)?.steps.add(event.slot)
  }
  return shifts.length > 1 ? shifts.map((shift) => ({ ...shift, steps: [...shift.steps] })) : undefined
}
