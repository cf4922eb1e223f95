// Takes out of views what a cell recorded before it became a secret.
import type { EventOf } from '../state/events.ts'
import type { RunState } from '../state/state.ts'
import { attemptAt } from './step.ts'

export function maskResult(state: RunState, { attempt: id, quotes, first, variables }: EventOf<'cell-masked'>): void {
  const attempt = attemptAt(state, id)
  const { result, firstResult } = attempt
  if (!result) throw new Error(`attempt ${id} has no result to mask`)
  const own = state.stepRuns.get(attempt.key)
  // One try of a guard may have failed a whole batch.
  for (const stepRun of attempt.contingency ? state.stepRuns.values() : own ? [own] : [])
    if (result.message && quotes.message) stepRun.message &&= stepRun.message.split(result.message).join(quotes.message)
  attempt.result = { ...result, ...quotes }
  attempt.firstResult = firstResult && { ...firstResult, ...first }
  // The values of every later step share these objects, and cells still need what is in them.
  for (const name of variables) Object.assign(result.changes?.variables?.[name] ?? {}, { isMasked: true })
}
