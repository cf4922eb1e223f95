import { matcherOf, type RunFilter } from '../../src/report/filter.ts'
import { refusingBadValues } from '../system/refusal.ts'
import { type StoredRuns, summariseStoredRuns } from './summaries.ts'

/** Lists the runs that meet the filter, newest first, and every damaged one. @throws Refusal */
export function searchRuns(filter: RunFilter): StoredRuns {
  const matches = refusingBadValues(() => matcherOf(filter))
  const { runs, damaged } = summariseStoredRuns()
  return { runs: runs.filter(matches), damaged }
}
