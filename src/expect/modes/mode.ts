import type { Expectation } from '../../plan/plan.ts'
import type { Lookup } from '../../plan/template.ts'
import type { Verdict } from '../output/verdict.ts'

export type Finding = Omit<Verdict, 'mode'>

/**
 * Reads a block, and returns what judges cleaned output by it. The two stages let the parser find a bad block early.
 * @throws ValueError where the block, or a value in it, is unusable.
 */
export type Mode = (expectation: Expectation, lookup: Lookup) => (output: string) => Finding
