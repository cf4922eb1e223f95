import type { RunEvent } from '../state/events.ts'
import type { RunState } from '../state/state.ts'

/** Why nothing can be done with this copy of the run, if it is frozen. */
export function describeHandOff({ handOff, created: { run } }: RunState): string | undefined {
  if (!handOff) return undefined
  const given = `${handOff.by.user} has handed this run off${handOff.to ? ` to ${handOff.to}` : ''}, so this copy is frozen.`
  return handOff.isPushed
    ? `${given} \`stepgate take ${run}\` takes it, unless somebody has.`
    : `${given} It may not have reached the team. \`stepgate handoff ${run}\` tries again, and \`stepgate take ${run}\` takes it back.`
}

/** Each change of hands has a random name. A copy of a run is behind another if its names are the other's first. */
export function isBehindOrLevel(one: RunEvent[], other: RunEvent[]): boolean {
  const namesIn = (events: RunEvent[]): string[] => events.flatMap((event) => ('nonce' in event ? event.nonce : []))
  const later = namesIn(other)
  return namesIn(one).every((name, at) => name === later[at])
}
