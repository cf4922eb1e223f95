// Keeps an answer small enough for an agent to read, however large the fleet or the output.
import { clip } from '../../src/expect/output/shown.ts'

export interface Limits {
  /** The most entries of a list. */
  entries: number
  /** The most characters of a text. */
  characters: number
}

const MOST_CHARACTERS = 50_000
const LIMITS: Limits[] = [
  { entries: 500, characters: 4000 },
  { entries: 100, characters: 4000 },
  { entries: 50, characters: 2000 },
  { entries: 25, characters: 1000 },
  { entries: 10, characters: 400 },
  { entries: 3, characters: 200 },
]

/** Builds the answer under ever tighter limits, until it fits. `leftOut` counts what each list has lost, by its name. */
export function bounded(build: (limits: Limits) => object): object {
  let answer = {}
  for (const limits of LIMITS) {
    const leftOut: Record<string, number> = {}
    const text = JSON.stringify(build(limits), (name, value: unknown) => {
      if (typeof value === 'string') return clip(value, limits.characters)
      if (!Array.isArray(value) || value.length <= limits.entries) return value
      leftOut[name] = (leftOut[name] ?? 0) + value.length - limits.entries
      return value.slice(0, limits.entries) as unknown[]
    })
    const cut = JSON.parse(text) as { leftOut?: object }
    const all = { ...cut.leftOut, ...leftOut }
    answer = { ...cut, leftOut: Object.keys(all).length ? all : undefined }
    if (text.length <= MOST_CHARACTERS) break
  }
  return answer
}

/** The `count` entries of the lowest rank, in their own order. */
export function foremost<T>(entries: T[], count: number, rank: (entry: T, index: number) => number): T[] {
  return entries
    .map((entry, index) => ({ entry, index, rank: rank(entry, index) }))
    .sort((one, other) => one.rank - other.rank)
    .slice(0, count)
    .sort((one, other) => one.index - other.index)
    .map(({ entry }) => entry)
}
