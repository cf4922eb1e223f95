// Which passes of a run's loops went well, so that a report can fold them.
import type { RunRecord } from './json.ts'
import { idOf } from './record.ts'

/** So few passes are read more easily than their summary. */
const MOST_UNFOLDED = 3

/** The items in a key such as `restart[cache-1]`, with their brackets. Outside a loop it is empty. */
export function passOf(key: string): string {
  return key.slice(idOf(key).length)
}

/** Returns a test of whether a step's key belongs to a pass that is folded. */
export function foldedIn({ steps, attempts }: RunRecord): (key: string) => boolean {
  const troubled = new Set([
    ...steps.flatMap(({ key, status }) => (/failed|unknown|overridden|running/.test(status) ? passOf(key) : [])),
    ...attempts.flatMap(({ step, outcome, purpose, notes }) =>
      /passed|attested/.test(outcome) && purpose !== 'symptom' && !notes?.length ? [] : passOf(step),
    ),
  ])
  const wentWell = new Set(steps.map(({ key }) => passOf(key)).filter((pass) => pass && !troubled.has(pass)))
  return (key) => wentWell.size > MOST_UNFOLDED && wentWell.has(passOf(key))
}

/** The items of these keys, as a list in a sentence. */
export function describePasses(keys: string[]): string {
  return [...new Set(keys.map((key) => passOf(key).slice(1, -1).replaceAll('][', ' ')))].join(', ')
}
