// A report folds the passes of a run's loops that went well.
import type { RunRecord } from './json.ts'
import { idOf } from './record.ts'

/** So few passes are read more easily than their summary. */
const MOST_UNFOLDED = 3

/** The items in a key such as `restart[cache-1]`, with their brackets. Outside a loop it is empty. */
export function passOf(key: string): string {
  return key.slice(idOf(key).length)
}

/** Returns a test of whether a step's key belongs to a pass that is folded. */
export function foldedIn({ wentWell = [] }: RunRecord): (key: string) => boolean {
  const folded = new Set(wentWell.length > MOST_UNFOLDED ? wentWell : [])
  return (key) => folded.has(passOf(key))
}

/** The items of these keys, as a list in a sentence. */
export function describePasses(keys: string[]): string {
  return [...new Set(keys.map((key) => passOf(key).slice(1, -1).replaceAll('][', ' ')))].join(', ')
}
