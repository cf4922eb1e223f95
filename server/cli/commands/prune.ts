import { isFinished } from '../../../src/run/progress/status.ts'
import { Refusal } from '../../system/refusal.ts'
import { liveOwner } from '../../store/owner.ts'
import { loadRuns, removeRun } from '../../store/runs.ts'
import { EXIT } from '../terminal/exit.ts'
import { printable } from '../../../src/report/printable.ts'

const DAY_MS = 24 * 60 * 60 * 1000

/** A run that is unfinished, damaged or open in a viewer stays, however old it is. */
export function prune({ olderThan, dryRun }: { olderThan: string; dryRun?: boolean }): number {
  if (!/^\d+d$/.test(olderThan))
    throw new Refusal(`--older-than takes a number of days, such as 90d, not ${olderThan}.`)
  const before = Date.now() - parseInt(olderThan) * DAY_MS
  const { runs, damaged } = loadRuns()
  const old = runs.filter((state) => isFinished(state) && state.updatedAt <= before && !liveOwner(state.created.run))
  const verb = dryRun ? 'Would remove' : 'Removed'
  for (const { created } of old) {
    if (!dryRun) removeRun(created)
    console.log(`${verb} ${created.run}  ${printable(created.plan.title)}`)
  }
  console.log(`${verb} ${old.length} of ${runs.length + damaged.length} runs.`)
  return EXIT.done
}
