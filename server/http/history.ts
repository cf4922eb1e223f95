import fs from 'node:fs'
import { describeRehearsal } from '../../src/report/summary.ts'
import { debtsOf, describeDebt } from '../../src/run/actions/debts.ts'
import { describeLockTrouble } from '../../src/run/progress/lock.ts'
import { currentSteps, isFinished, runStatus, stepRunsOf, titleOf } from '../../src/run/progress/status.ts'
import type { RunState } from '../../src/run/state/state.ts'
import type { Api, ListedRun } from '../../src/site/contract/routes.ts'
import { addressOf, type Folder } from '../documents/folder.ts'
import { runsFolder } from '../store/home.ts'
import { loadRuns } from '../store/runs.ts'
import type { ServerMode } from './mode.ts'

export function historyOf(folder: Folder, { rehearses }: ServerMode): Api['history']['reply'] {
  const pages = new Map([...folder.scan()].map(([page, file]) => [realPathOf(file), addressOf(page)]))
  const { runs, damaged } = loadRuns()
  const shown = runs.filter(({ created }) => created.rehearsal || !rehearses)
  return { runs: shown.map((state) => listed(state, pages.get(realPathOf(state.created.source.path)))), damaged }
}

/** A value that changes whenever a run is made, and that is found without reading any journal. */
export function runsStamp(): number {
  return fs.statSync(runsFolder(), { throwIfNoEntry: false })?.mtimeMs ?? 0
}

export function realPathOf(file: string): string {
  try {
    return fs.realpathSync(file)
  } catch {
    return file
  }
}

function listed(state: RunState, address: string | undefined): ListedRun {
  const { run, plan, source, by, at, lock, rehearsal } = state.created
  const [current] = currentSteps(state)
  return {
    run,
    status: runStatus(state),
    hasOverrides: stepRunsOf(state).some(({ phase }) => phase === 'overridden'),
    rehearsal: rehearsal && describeRehearsal(rehearsal),
    title: plan.title,
    file: source.path,
    address,
    by,
    started: at,
    at: current && titleOf(state, current),
    lock,
    holdsLock: state.hasLock && !isFinished(state),
    lockProblem: describeLockTrouble(state),
    debts: debtsOf(state).map(describeDebt),
  }
}
