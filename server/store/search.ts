import { ValueError } from '../../src/plan/template.ts'
import { matcherOf, type RunFilter } from '../../src/report/filter.ts'
import { Refusal } from '../system/refusal.ts'
import { type StoredRuns, summariseStoredRuns } from './summaries.ts'

/** Lists the runs that meet the filter, newest first, and every damaged one. @throws Refusal */
export function searchRuns(filter: RunFilter): StoredRuns {
  try {
    const matches = matcherOf(filter)
    const { runs, damaged } = summariseStoredRuns()
    return { runs: runs.filter(matches), damaged }
  } catch (error) {
    throw error instanceof ValueError ? new Refusal(error.message) : error
  }
}
