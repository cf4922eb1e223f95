import { printable } from '../../../src/report/printable.ts'
import { isFinished } from '../../../src/run/progress/status.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import { liveOwner } from '../../store/owner.ts'
import { loadRun, removeRun } from '../../store/runs.ts'
import { summariseStoredRuns } from '../../store/summaries.ts'
import { Refusal } from '../../system/refusal.ts'
import { unpushedIds } from '../../team/unpushed.ts'
import { EXIT } from '../terminal/exit.ts'

const DAY_MS = 24 * 60 * 60 * 1000

/** A run that is unfinished, damaged, open in a viewer or not yet with the team stays, however old it is. */
export function prune({ olderThan, dryRun }: { olderThan: string; dryRun?: boolean }): number {
  if (!/^\d+d$/.test(olderThan))
    throw new Refusal(`--older-than takes a number of days, such as 90d, not ${olderThan}.`)
  const before = Date.now() - parseInt(olderThan) * DAY_MS
  const { runs, damaged } = summariseStoredRuns()
  const unpushed = new Set(unpushedIds())
  // What is removed is decided on its journal, and never on a kept summary alone.
  const isOld = (state: RunState): boolean =>
    isFinished(state) && state.updatedAt <= before && !liveOwner(state.created.run) && !unpushed.has(state.created.run)
  const old = runs
    .filter(({ updated }) => Date.parse(updated) <= before)
    .map(({ run }) => loadRun(run))
    .filter(isOld)
  const verb = dryRun ? 'Would remove' : 'Removed'
  for (const { created } of old) {
    if (!dryRun) removeRun(created)
    console.log(`${verb} ${created.run}  ${printable(created.plan.title)}`)
  }
  // This drops the kept summaries of the runs that have gone.
  summariseStoredRuns()
  console.log(`${verb} ${old.length} of ${runs.length + damaged.length} runs.`)
  return EXIT.done
}
