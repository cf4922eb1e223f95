import fs from 'node:fs'
import type { RunSummary } from '../../src/report/json.ts'
import { describePreset } from '../../src/report/preset.ts'
import { describeOutcome, describeRehearsal } from '../../src/report/summary.ts'
import { describeDebt } from '../../src/run/actions/debts.ts'
import { currentSteps, isFinished, titleOf } from '../../src/run/progress/status.ts'
import type { RunState } from '../../src/run/state/state.ts'
import type { Api, ListedRun } from '../../src/site/contract/routes.ts'
import { addressOf } from '../documents/folder.ts'
import { runsFolder } from '../store/home.ts'
import { loadRun } from '../store/runs.ts'
import { searchRuns } from '../store/search.ts'
import type { ServerMode } from './mode.ts'
import type { RunPages } from './run-pages.ts'

type History = Api['history']

export function historyOf(
  pages: RunPages,
  mode: ServerMode,
  { filter = {}, limit }: History['body'],
): History['reply'] {
  const { runs, damaged } = searchRuns(filter)
  const shown = runs.filter((summary) => summary.rehearsal || !mode.rehearses)
  return {
    runs: shown.slice(0, limit).map((summary) => listed(loadRun(summary.run), summary, pages.pageOf(summary))),
    total: shown.length,
    damaged,
    rehearses: mode.rehearses,
  }
}

/** A value that changes whenever a run is made, and that is found without reading any journal. */
export function runsStamp(): number {
  return fs.statSync(runsFolder(), { throwIfNoEntry: false })?.mtimeMs ?? 0
}

function listed(state: RunState, summary: RunSummary, page: string | undefined): ListedRun {
  const { run, standing, title, file, by, inputs, lock, lockProblem, rehearsal, owes } = summary
  const [current] = currentSteps(state)
  return {
    ...{ run, standing, title, file, by, inputs, lock, lockProblem },
    preset: describePreset(summary),
    outcome: describeOutcome(summary),
    rehearsal: rehearsal && describeRehearsal(rehearsal),
    address: page && addressOf(page),
    started: state.created.at,
    at: current && titleOf(state, current),
    holdsLock: state.hasLock && !isFinished(state),
    debts: owes.map(describeDebt),
  }
}
