import fs from 'node:fs'
import { isOver } from '../../src/report/filter.ts'
import type { RunSummary } from '../../src/report/json.ts'
import { describePreset } from '../../src/report/preset.ts'
import { describeOutcome, describeRehearsal } from '../../src/report/summary.ts'
import { describeDebt } from '../../src/run/actions/debts.ts'
import { currentSteps, isFinished, titleOf } from '../../src/run/progress/status.ts'
import type { RunState } from '../../src/run/state/state.ts'
import type { Api, ListedRun } from '../../src/site/contract/routes.ts'
import { searchTeamRuns } from '../api/team.ts'
import { addressOf } from '../documents/folder.ts'
import { runsFolder } from '../store/home.ts'
import { loadRun } from '../store/runs.ts'
import { searchRuns } from '../store/search.ts'
import { pushProblemOf } from '../team/unpushed.ts'
import type { ServerMode } from './mode.ts'
import type { RunPages } from './run-pages.ts'

type History = Api['history']

export async function historyOf(
  pages: RunPages,
  mode: ServerMode,
  { filter = {}, limit, team }: History['body'],
): Promise<History['reply']> {
  const hasTeam = !mode.rehearses && Boolean(process.env.STEPGATE_TEAM?.trim())
  const isOfTeam = hasTeam && team === true
  const { runs, damaged } = isOfTeam ? await searchTeamRuns(filter) : searchRuns(filter)
  const shown = runs.filter((summary) => summary.rehearsal || !mode.rehearses)
  const listedOf = (summary: RunSummary): ListedRun =>
    isOfTeam
      ? { ...listed(summary), isOfTeam }
      : { ...listed(summary), ...ofOwnRun(loadRun(summary.run), pages.pageOf(summary)) }
  return { runs: shown.slice(0, limit).map(listedOf), total: shown.length, damaged, rehearses: mode.rehearses, hasTeam }
}

/** A value that changes whenever a run is made, and that is found without reading any journal. */
export function runsStamp(): number {
  return fs.statSync(runsFolder(), { throwIfNoEntry: false })?.mtimeMs ?? 0
}

function listed(summary: RunSummary): ListedRun {
  const { run, status, standing, title, file, by, takenBy, inputs, lock, lockProblem, rehearsal, owes } = summary
  return {
    ...{ run, standing, title, file, by, takenBy, inputs, lock, lockProblem },
    preset: describePreset(summary),
    outcome: describeOutcome(summary),
    rehearsal: rehearsal && describeRehearsal(rehearsal),
    started: Date.parse(summary.started),
    at: isOver(summary) ? undefined : summary.steps.find((step) => step.status === status)?.title,
    isHandedOff: summary.handOff !== undefined,
    holdsLock: false,
    debts: owes.map(describeDebt),
  }
}

function ofOwnRun(state: RunState, page: string | undefined): Partial<ListedRun> {
  const [current] = currentSteps(state)
  return {
    address: page && addressOf(page),
    at: current && titleOf(state, current),
    holdsLock: state.hasLock && !isFinished(state) && !state.handOff,
    pushProblem: pushProblemOf(state.created.run),
  }
}
