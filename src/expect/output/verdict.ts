import type { Expectation, ExpectMode } from '../../plan/plan.ts'
import type { Lookup } from '../../plan/template.ts'

/** What a cell printed, as it printed it. `both` has the two streams' lines in the order in which they arrived. */
export interface Output {
  stdout: string
  stderr: string
  both: string
  /** What a zx cell's commands printed, and its script never read. Only a check for absence looks at it. */
  unread?: string
}

export interface ShownLine {
  text: string
  /** `gap` stands for lines that were left out, and its text says how many. */
  mark?: 'match' | 'mismatch' | 'gap'
}

/** Plain JSON of bounded size: verdicts are stored in the journal and sent to pages. */
export interface Verdict {
  mode: ExpectMode
  ok: boolean
  /** On failure, this says what was expected and what was seen. */
  message: string
  expected: ShownLine[]
  seen: ShownLine[]
  /**
   * For a CEL block: the checksum of its text, and whether each expression was true. `held` is empty if none was
   * evaluated. The marks of `expected` cannot say this, since they are cut short and may be those of masked output.
   */
  checklist?: { checksum: string; held: boolean[] }
}

export type ModeVerdict = Omit<Verdict, 'mode'>

/**
 * Reads a block, and returns a function that judges cleaned output. Two stages let the parser find a bad block early.
 * @throws ValueError where the block, or a value in it, is unusable.
 */
export type Mode = (expectation: Expectation, lookup: Lookup) => (output: string, now: number) => ModeVerdict
