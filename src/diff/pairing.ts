// Finds which pieces of the old text are which of the new. A wrong guess only costs a false alarm, since whatever is
// paired is then compared in full, and whatever is not counts as gone.
import { diffArrays } from 'diff'

export interface Pairing<Piece> {
  /** Maps each old piece to its new one, in the old order. */
  pairs: Map<Piece, Piece>
  gone: Piece[]
  added: Piece[]
}

/** Two pieces with the same key are taken for one. A piece with no key waits for the next way. */
type KeyOf<Piece> = (piece: Piece, isOld: boolean) => string | undefined

/** Tries each way in turn on what the earlier ones have left. */
export function pairUp<Piece>(old: Piece[], now: Piece[], ...ways: KeyOf<Piece>[]): Pairing<Piece> {
  const found = new Map<Piece, Piece>()
  let [gone, added] = [old, now]
  for (const keyOf of ways) {
    if (!gone.length || !added.length) break
    const [before, after] = [gone.map((piece) => keyOf(piece, true)), added.map((piece) => keyOf(piece, false))]
    const taken = new Set<number>()
    const pair = (from: number, to: number): void => {
      if (to < 0 || before[from] === undefined) return
      found.set(gone[from] as Piece, added[to] as Piece)
      taken.add(to)
    }
    // Those that have kept their order go first, so that a repeated piece does not seem to have moved.
    for (const [from, to] of inSameOrder(before, after)) pair(from, to)
    gone.forEach((piece, from) => {
      if (!found.has(piece))
        pair(
          from,
          after.findIndex((key, to) => key === before[from] && !taken.has(to)),
        )
    })
    gone = gone.filter((piece) => !found.has(piece))
    added = added.filter((_, to) => !taken.has(to))
  }
  const pairs = new Map(old.flatMap((piece) => (found.has(piece) ? [[piece, found.get(piece) as Piece]] : [])))
  return { pairs, gone, added }
}

/** Maps the indexes of the longest run of items that both lists have in the same order. */
export function inSameOrder<Item>(old: Item[], now: Item[]): Map<number, number> {
  const [inOld, inNow] = [new Set(old), new Set(now)]
  const sharedIn = (items: Item[], others: Set<Item>): [number, Item][] =>
    [...items.entries()].filter(([, item]) => others.has(item))
  const [before, after] = [sharedIn(old, inNow), sharedIn(now, inOld)]
  const kept = new Map<number, number>()
  let [from, to] = [0, 0]
  for (const { added, removed, count } of diffArrays(before, after, { comparator: (a, b) => a[1] === b[1] })) {
    for (let at = 0; !added && !removed && at < count; at++)
      kept.set(before[from + at]?.[0] ?? 0, after[to + at]?.[0] ?? 0)
    from += added ? 0 : count
    to += removed ? 0 : count
  }
  return kept
}
