import type { Expectation } from '../plan/plan.ts'
import { isBlank } from './output/text.ts'

/** A negative check expects something to be absent, so it also judges what a zx cell printed and never read. */
export function isNegative({ mode, body }: Expectation): boolean {
  return mode === 'absent' || (mode === 'exact' && isBlank(body))
}
