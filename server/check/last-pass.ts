// Finds the latest run that took a runbook from start to end against real programs.
import type { RunSummary } from '../../src/report/json.ts'
import { versionOfRun } from '../documents/changed.ts'
import type { Runbook } from '../documents/load.ts'
import { loadRun } from '../store/runs.ts'
import { summariseStoredRuns } from '../store/summaries.ts'

export interface LastPass extends Pick<RunSummary, 'run' | 'standing' | 'preset'> {
  at: string
  /** Whether the text, or that of an include, is no longer the one that passed. */
  changed: boolean
}

/** The stored runs are listed once, for all the runbooks that are asked about. */
export function lastPassFinder(): (runbook: Runbook) => LastPass | null {
  const passes = summariseStoredRuns()
    .runs.filter(({ status, rehearsal, retryOf }) => status === 'passed' && !rehearsal && !retryOf)
    .sort((a, b) => b.updated.localeCompare(a.updated))
  const passesOf = Map.groupBy(passes, ({ file }) => file)
  return (runbook) => {
    for (const { run, updated: at, standing, preset } of passesOf.get(runbook.source.path) ?? []) {
      const { created } = loadRun(run)
      if (!created.only) return { run, at, standing, preset, changed: versionOfRun(created) !== versionOfRun(runbook) }
    }
    return null
  }
}
