/** A position in the search: the longest start of any needle that the text so far ends with. */
export interface Position {
  next: Map<number, Position>
  depth: number
  /** The length of the longest whole needle that ends here, or 0. */
  found: number
  fallback?: Position
}

/** Aho–Corasick: finds any of many needles in one pass, and says how much of the text might yet become one. */
export function buildAutomaton(needles: Iterable<string>): Position {
  const root: Position = { next: new Map(), depth: 0, found: 0 }
  for (const needle of needles) {
    let position = root
    for (let index = 0; index < needle.length; index++) {
      const code = needle.charCodeAt(index)
      const next = position.next.get(code) ?? { next: new Map(), depth: index + 1, found: 0 }
      position.next.set(code, next)
      position = next
    }
    position.found = needle.length
  }
  const queue = [root]
  for (const position of queue) {
    for (const [code, next] of position.next) {
      next.fallback = position.fallback ? advance(position.fallback, code) : root
      next.found ||= next.fallback.found
      queue.push(next)
    }
  }
  return root
}

export function advance(from: Position, code: number): Position {
  for (let position = from; ; position = position.fallback) {
    const next = position.next.get(code)
    if (next) return next
    if (!position.fallback) return position
  }
}

/** Characters are told apart by this many low bits, which is exact for ASCII and keeps the table in the CPU's cache. */
const BITS = 7
const LOW = (1 << BITS) - 1

/** The pairs of characters with which a needle may begin. Most text has few of them, and can be passed over quickly. */
export class Openings {
  readonly #pairs = new Uint8Array(1 << (2 * BITS))

  /** @param ignored The characters that do not count inside a match. */
  constructor(needles: Iterable<string>, ignored: number[]) {
    for (const needle of needles) {
      const row = (needle.charCodeAt(0) & LOW) << BITS
      if (needle.length === 1) this.#pairs.fill(1, row, row + LOW + 1)
      else for (const second of [needle.charCodeAt(1), ...ignored]) this.#pairs[row | (second & LOW)] = 1
    }
  }

  /** The first place from here on at which a needle may begin. The last character always may. */
  next(text: string, from: number): number {
    const [pairs, last] = [this.#pairs, text.length - 1]
    let pair = text.charCodeAt(from) & LOW
    for (let index = from; index < last; index++) {
      pair = ((pair & LOW) << BITS) | (text.charCodeAt(index + 1) & LOW)
      if (pairs[pair]) return index
    }
    return last
  }
}
