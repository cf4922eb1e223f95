import { formatDuration } from '../plan/cell-options.ts'
import type { RunEvent } from '../run/state/events.ts'
import type { LockEvent } from './json.ts'

/** What happened with a run's lock, oldest first. What people decided about it is among the decisions. */
export function lockHistoryIn(events: RunEvent[]): LockEvent[] {
  let waitingSince: number | undefined
  return events.flatMap((event): LockEvent | [] => {
    const at = new Date(event.at).toISOString()
    if (event.type === 'step-paused' && event.question?.kind === 'lock') {
      waitingSince ??= event.at
      return { at, kind: 'waited', what: event.question.text }
    }
    if (event.type === 'lock-troubled' && event.trouble)
      return { at, kind: event.trouble.kind, what: event.trouble.text }
    if (event.type === 'lock-decided' && event.way === 'waive') waitingSince = undefined
    if (event.type !== 'lock-taken') return []
    const wait =
      waitingSince === undefined ? '' : ` after waiting ${formatDuration(Math.max(0, event.at - waitingSince))}`
    waitingSince = undefined
    return { at, kind: 'taken', what: `Took the lock${wait}.` }
  })
}
