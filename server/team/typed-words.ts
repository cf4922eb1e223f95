// A person may type a secret into a note or a reason. Only words that a masker has held against all of them are pushed.
import type { RunEvent } from '../../src/run/state/events.ts'

const LEFT_OUT = '[left out, since it could not be checked for secrets]'

function keyOfWords(event: RunEvent): string | undefined {
  if (event.type === 'noted') return 'text'
  if (event.type === 'handed-off') return event.note && 'note'
  // The reason for a skip is Stepgate's own sentence.
  return event.type !== 'step-skipped' && 'by' in event && 'reason' in event && event.reason ? 'reason' : undefined
}

function lastNewSecretIn(events: RunEvent[]): number {
  const known = new Set<string>()
  let last = -1
  for (const [at, event] of events.entries()) {
    const given = 'inputs' in event ? Object.keys(event.inputs).filter((name) => event.inputs[name] === null) : []
    if (event.type.startsWith('secret-') || given.some((name) => !known.has(name))) last = at
    for (const name of given) known.add(name)
  }
  return last
}

/** @param hasSecrets Whether the events are about to be masked with all the run's secrets. */
export function withCheckedWords(events: RunEvent[], hasSecrets: boolean): RunEvent[] {
  const lastSecret = lastNewSecretIn(events)
  return events.map(({ lackedSecrets, ...event }, at) => {
    const key = keyOfWords(event)
    // A taker's reason is recorded by no runner.
    const isUnchecked = lackedSecrets ?? (at < lastSecret || (event.type === 'taken' && lastSecret >= 0))
    return key && isUnchecked && !hasSecrets ? { ...event, [key]: LEFT_OUT } : event
  })
}
