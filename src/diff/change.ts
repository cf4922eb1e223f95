// What a difference between two texts of a runbook is reported as.
import { clip } from '../expect/output/shown.ts'
import type { SourcePosition } from '../plan/plan.ts'
import { ValueError } from '../plan/template.ts'

const WIDEST_QUOTE = 120

export interface Change {
  /** One or two sentences, on one line. */
  what: string
  /** Whether a gate may be weaker. This is also true wherever nobody can tell. */
  weakens: boolean
  /** Where to look in the new text. */
  place?: SourcePosition
  /** The id of the step or guard, if the change is in one. */
  step?: string
}

export function weaker(what: string): Change {
  return { what, weakens: true }
}

export function harmless(what: string): Change {
  return { what, weakens: false }
}

/** Gives a place and a step to those changes that have none yet. */
export function located(changes: Change[], place: SourcePosition, step?: string): Change[] {
  return changes.map((change) => ({ ...change, place: change.place ?? place, step: change.step ?? step }))
}

export function startOf(file: string): SourcePosition {
  return { file, line: 1, column: 1 }
}

/** A runbook's text on one line, cut around the given offset. */
export function quoted(text: string, offset = 0): string {
  return `\`${clip(text, WIDEST_QUOTE, offset).trim().replace(/\s+/g, ' ')}\``
}

/** A test that meets a value which only a run can know, such as `${LIMIT}`, has shown nothing. */
export function ifCertain<Answer>(test: () => Answer): Answer | false {
  try {
    return test()
  } catch (error) {
    if (error instanceof ValueError) return false
    throw error
  }
}
