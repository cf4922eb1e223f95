import { matcherOf, type RunFilter } from '../../src/report/filter.ts'
import { type StoredRuns, summariseStoredRuns } from './summaries.ts'

/** Lists the runs that meet the filter, newest first, and every damaged one. */
export function searchRuns(filter: RunFilter): StoredRuns {
  const { runs, damaged } = summariseStoredRuns()
  return { runs: runs.filter(matcherOf(filter)), damaged }
}
