// What other parts have to know about each mode. This is apart from the modes themselves, so that a page need not load them.
import type { ExpectMode } from '../plan/plan.ts'

interface Traits {
  /** Whether judging is given a time limit. */
  mayRunLong: boolean
  /** Whether it can pass because something is not there, so that masked output must not be judged. */
  seeksAbsence: boolean
  /** Whether the words of its block have to be in the output, so that a pasted `within=` can wait for them. */
  needsItsWords: boolean
}

const PLAIN = { mayRunLong: false, seeksAbsence: false, needsItsWords: false }

export const TRAITS: Record<ExpectMode, Traits> = {
  lines: { ...PLAIN, needsItsWords: true },
  exact: { ...PLAIN, needsItsWords: true },
  absent: { ...PLAIN, seeksAbsence: true },
  regex: { ...PLAIN, seeksAbsence: true, mayRunLong: true },
  json: { ...PLAIN, needsItsWords: true },
  semver: PLAIN,
  table: { ...PLAIN, needsItsWords: true },
  number: PLAIN,
  cel: { ...PLAIN, seeksAbsence: true, mayRunLong: true },
}

/** This is ample for a sound check of the largest output that is judged. */
export const JUDGING_LIMIT_MS = 5000
export const TOOK_TOO_LONG = `The check took more than ${JUDGING_LIMIT_MS / 1000} s, so it proves nothing. Look for a repeat inside a repeat.`
