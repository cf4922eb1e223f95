// Ends a run for good, after the rollbacks that were asked for.
import { nameOf } from '../../../src/report/place.ts'
import { printable } from '../../../src/report/printable.ts'
import { debtsOf, describeDebt } from '../../../src/run/actions/debts.ts'
import { rollbackRequest } from '../../../src/run/engine/requests.ts'
import {
  openRollbacks,
  rollbacksInOneGo,
  undoingFor,
  withOwnValues,
  type Undoing,
} from '../../../src/run/progress/undoing.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import type { Link } from '../../runner/connection/link.ts'
import { folderFor, isFolder, replacementOf } from '../../runner/working-folder.ts'
import { printActs } from '../terminal/closing.ts'
import { EXIT } from '../terminal/exit.ts'
import type { Narrator } from '../terminal/narrator.ts'
import type { Choice, Prompts } from '../terminal/prompts.ts'
import type { Screen } from '../terminal/screen.ts'
import type { PastIrreversible, RunFlags } from './flags.ts'

export interface Aborting extends PastIrreversible, Pick<RunFlags, 'cwd' | 'yes'> {
  rollback?: boolean
  reason?: string
}

interface AbortingSession {
  screen: Screen
  narrator: Narrator
  prompts: Prompts
  isInteractive: boolean
  askForSecrets(link: Link): Promise<void>
  watch(link: Link): Promise<void>
}

type Extent = 'all' | 'each' | 'none'

export async function abortFromMenu(session: AbortingSession, link: Link): Promise<number> {
  const { prompts } = session
  // Where there are rollbacks, the choice among them is the moment to think better of it.
  if (!openRollbacks(link.state).length && !(await prompts.agrees('End this run for good? It cannot be resumed.')))
    return EXIT.waiting
  return abortRun(session, link, {}, () => prompts.text('Why? This goes on record, and may be left empty'))
}

/** Returns `EXIT.done` if the run was aborted. Otherwise it stays open, and keeps its lock. */
export async function abortRun(
  session: AbortingSession,
  link: Link,
  flags: Aborting,
  askReason?: () => Promise<string>,
): Promise<number> {
  const { state } = link
  const asks = session.isInteractive && !flags.yes
  if (flags.rollback || asks) {
    printActs(state, session.screen, 'What has acted, in the order of undoing')
    const stopped = await rollBack(session, link, flags, asks)
    if (stopped !== undefined) return stopped
  }
  const debts = debtsOf(state).map(describeDebt)
  if (debts.length && asks && !(await session.prompts.agrees(`${debts.join(' ')} Abort all the same?`)))
    return EXIT.waiting
  await link.requestOrRefuse({ type: 'abort', seen: state.seen, reason: flags.reason ?? (await askReason?.()) })
  await link.until(() => link.isAtRest)
  return EXIT.done
}

/** Returns an exit code where the run is not to be aborted after all. */
async function rollBack(
  session: AbortingSession,
  link: Link,
  flags: Aborting,
  asks: boolean,
): Promise<number | undefined> {
  const { state } = link
  const { prompts, narrator, screen } = session
  const open = openRollbacks(state)
  const inOneGo = flags.pastIrreversible === undefined ? rollbacksInOneGo(open) : open
  if (!asks && !flags.yes && inOneGo[0]) {
    screen.line(`Rolling back ${printable(nameOfUndoing(state, inOneGo[0]))} runs its cells. Add --yes to say so.`)
    return EXIT.waiting
  }
  const extent = asks && open.length ? await askExtent(prompts, inOneGo.length, open.length) : 'all'
  if (!extent) return EXIT.waiting
  let { cwd } = flags
  for (const undoing of { all: inOneGo, each: open, none: [] }[extent]) {
    const { stepRun } = undoing.act
    const name = nameOfUndoing(state, undoing)
    if (extent === 'each') {
      if (stepRun.step.rollback) narrator.showContingency(state, stepRun, stepRun.step.rollback)
      const warning = undoing.pointOfNoReturn ? ' It lies before a point of no return.' : ''
      if (!(await prompts.agrees(`Roll back ${name}?${warning}`))) continue
    }
    const pastIrreversible = undoing.pointOfNoReturn && (flags.pastIrreversible ?? (await prompts.reason()))
    await session.askForSecrets(link)
    const request = { ...rollbackRequest(state, undoing), pastIrreversible }
    const folder = folderFor(state, request)
    const replacement = folder !== undefined && !isFolder(folder) && replacementOf(state, folder, cwd)
    if (replacement) await link.requestOrRefuse(replacement)
    // `--cwd` replaces one folder only, because it says nothing about where another missing folder’s files are.
    if (replacement) cwd = undefined
    await link.requestOrRefuse(request)
    await session.watch(link)
    if (undoingFor(state, request)?.status !== 'passed') {
      screen.line(`The rollback of ${printable(name)} did not pass, so the run is not aborted yet.`)
      return EXIT.failed
    }
  }
  return undefined
}

function askExtent(prompts: Prompts, inOneGo: number, open: number): Promise<Extent | undefined> {
  const stops = `stopping at a failure${inOneGo < open ? ' and at the point of no return' : ''}`
  const all: Choice<Extent>[] = inOneGo > 1 ? [['all', `Roll back all ${inOneGo}, in this order, ${stops}`]] : []
  return prompts.choose('Roll back before the run is aborted?', [
    [undefined, 'Do not abort'],
    ...all,
    ['each', open > 1 ? 'Show each rollback, and ask' : 'Show the rollback, and ask'],
    ['none', 'Abort, and leave the changes as they are'],
  ])
}

function nameOfUndoing(state: RunState, { act }: Undoing): string {
  return `"${nameOf(state, act.stepRun)}"${withOwnValues(state, act)}`
}
