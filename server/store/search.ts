import { ValueError } from '../../src/plan/template.ts'
import { matcherOf, type RunFilter } from '../../src/report/filter.ts'
import type { RunSummary } from '../../src/report/json.ts'
import { summarise } from '../../src/report/summary.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { Refusal } from '../system/refusal.ts'
import { loadRuns } from './runs.ts'

interface Found {
  runs: { state: RunState; summary: RunSummary }[]
  damaged: { id: string; message: string }[]
}

/** Lists the runs that meet the filter, newest first, and every damaged one. @throws Refusal */
export function searchRuns(filter: RunFilter): Found {
  try {
    const matches = matcherOf(filter)
    const { runs, damaged } = loadRuns()
    const all = runs.map((state) => ({ state, summary: summarise(state) }))
    return { runs: all.filter(({ summary }) => matches(summary)), damaged }
  } catch (error) {
    throw error instanceof ValueError ? new Refusal(error.message) : error
  }
}
