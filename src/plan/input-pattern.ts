// Matches an input's pattern. Only the host can stop one that backtracks without end, so the host supplies the means.

/** For all the items of a value together. A sound pattern takes milliseconds on the largest value. */
export const PATTERN_LIMIT_MS = 2000
/** So many steps take a few hundredths of a second. */
const HARMLESS_STEPS = 1e7

/** The index of the first item that does not match, or -1. */
export type Match = number | 'slow'
type Matcher = (pattern: string, items: string[]) => Match

/** It has no time limit. */
export function firstMismatch(pattern: string, items: string[]): number {
  const whole = new RegExp(`^(?:${pattern})$`)
  return items.findIndex((item) => !whole.test(item))
}

let limited: Matcher = firstMismatch

export function limitPatternsWith(matcher: Matcher): void {
  limited = matcher
}

/** Where no group is repeated, each repeat has one choice for each character at most, and each `?` or `|` has two. */
function isHarmless(pattern: string, length: number): boolean {
  const choices = (length + 1) ** pattern.split(/[*+{]/).length * 2 ** pattern.split(/[?|]/).length
  return choices < HARMLESS_STEPS && !/\)[*+{]/.test(pattern)
}

export function matchItems(pattern: string, items: string[]): Match {
  return (isHarmless(pattern, items.join().length) ? firstMismatch : limited)(pattern, items)
}
