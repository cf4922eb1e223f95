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
