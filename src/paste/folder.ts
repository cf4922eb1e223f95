// Starts what undoes an action in the folder that the action had, wherever a link in its path leads by now.
import { quoteIfNeeded as quote } from '../shell/quote.ts'
import { actBehind, actionsOfAct } from './contexts.ts'
import type { Planned } from './order.ts'
import type { PasteState } from './progress.ts'
import { IF_OUTDATED } from './shell.ts'

/** The shell has noted the folders of the actions that it ran. Those of a runner's actions are in the run's state. */
export function folderLinesFor(run: PasteState, attempt: Planned): string[] {
  const act = actBehind(run, attempt)
  if (!act || attempt.cell.host !== undefined) return []
  const { cwd, realCwd } = attempt.values
  const actions = actionsOfAct(run, act).map(({ id }) => id)
  const link = realCwd ? [cwd, realCwd].map(quote) : []
  return [[`sg_undoes=${quote(actions.join(' '))} same_folder`, ...link, IF_OUTDATED].join(' ')]
}
