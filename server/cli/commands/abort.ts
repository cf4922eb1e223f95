import { setTimeout as sleep } from 'node:timers/promises'
import { printable } from '../../../src/report/printable.ts'
import { RunnerLost } from '../../../src/run/protocol/client.ts'
import { debtsOf, describeDebt } from '../../../src/run/actions/debts.ts'
import { isFinished, titleOf } from '../../../src/run/progress/status.ts'
import { openRollbacks, undoingFor, withOwnValues } from '../../../src/run/progress/undoing.ts'
import { Refusal } from '../../system/refusal.ts'
import { folderFor, isFolder, replacementOf } from '../../runner/working-folder.ts'
import { Link } from '../../runner/connection/link.ts'
import { liveOwner } from '../../store/owner.ts'
import { runNamed } from '../../store/run-names.ts'
import { loadRun } from '../../store/runs.ts'
import { printActs } from '../terminal/closing.ts'
import { EXIT } from '../terminal/exit.ts'
import { givenInputs, type LockFlags, type PastIrreversible, type RunFlags } from '../session/flags.ts'
import { Session } from '../session/session.ts'

/** A command that was its own runner is given five seconds to leave. */
const [MAX_LOOKS, LOOK_EVERY_MS] = [200, 25]

export interface AbortFlags
  extends LockFlags, PastIrreversible, Pick<RunFlags, 'input' | 'inputs' | 'cwd' | 'yes' | 'json'> {
  rollback?: boolean
  reason?: string
}

export async function abort(name: string, flags: AbortFlags): Promise<number> {
  const id = runNamed(name)
  const stored = loadRun(id)
  if (isFinished(stored)) throw new Refusal(`Run ${id} is over already.`)
  if (flags.pastIrreversible !== undefined && !flags.rollback)
    throw new Refusal('--past-irreversible goes with --rollback.')
  const inputs = givenInputs(flags, stored.created.plan)
  const session = new Session(flags)
  const agrees = async (question: string): Promise<boolean> =>
    flags.yes || (session.isInteractive && (await session.questions()).agrees(question))

  if (liveOwner(id)) await stopFirst(id, () => agrees('It is running. Stop it, and abort?'))
  return session.join(id, async (link) => {
    await session.decideOnLock(link)
    await session.giveInputs(link, inputs)
    const stopped = await rollBack(session, link, flags)
    if (stopped !== undefined) return stopped
    const debts = debtsOf(link.state).map(describeDebt)
    if (debts.length && session.isInteractive && !(await agrees(`${debts.join(' ')} Abort all the same?`)))
      return EXIT.waiting
    await link.requestOrRefuse({ type: 'abort', reason: flags.reason, seen: link.state.seen })
    await link.until(() => link.isAtRest)
    return EXIT.done
  })
}

async function stopFirst(id: string, agrees: () => Promise<boolean>): Promise<void> {
  const link = await Link.open(id, 'detached', 'terminal')
  try {
    if (!link.isAtRest && !(await agrees())) throw new Refusal(`Run ${id} is running. Add --yes to stop it first.`)
    await link.request({ type: 'stop' })
    await link.until(() => link.isAtRest)
  } catch (error) {
    if (!(error instanceof RunnerLost)) throw error
  } finally {
    await link.close()
  }
  for (let looks = 0; looks < MAX_LOOKS && liveOwner(id)?.isCommand; looks++) await sleep(LOOK_EVERY_MS)
}

/** Returns an exit code where the run is not to be aborted after all, so that it keeps its lock. */
async function rollBack(session: Session, link: Link, flags: AbortFlags): Promise<number | undefined> {
  const asks = session.isInteractive && !flags.yes
  if (!flags.rollback && !asks) return undefined
  const { state } = link
  printActs(state, session.screen, 'What has acted, in the order of undoing')
  let { cwd } = flags
  for (const { act, pointOfNoReturn } of openRollbacks(state)) {
    const { stepRun } = act
    if (pointOfNoReturn && flags.pastIrreversible === undefined) continue
    const name = `"${titleOf(state, stepRun)}"${withOwnValues(state, act)}`
    if (!flags.yes && !asks) {
      session.screen.line(`Rolling back ${printable(name)} runs its cells. Add --yes to say so.`)
      return EXIT.waiting
    }
    if (asks && stepRun.step.rollback) session.narrator.showContingency(state, stepRun, stepRun.step.rollback)
    if (asks && !(await (await session.questions()).agrees(`Roll back ${name}?`))) continue
    await session.askForSecrets(link)
    const pastIrreversible = pointOfNoReturn && flags.pastIrreversible
    const request = { type: 'rollback', slot: stepRun.key, act: act.id, pastIrreversible, seen: state.seen } as const
    const folder = folderFor(state, request)
    const replacement = folder !== undefined && !isFolder(folder) && replacementOf(state, folder, cwd)
    if (replacement) await link.requestOrRefuse(replacement)
    // `--cwd` replaces one folder only, because it says nothing about where another missing folder’s files are.
    if (replacement) cwd = undefined
    await link.requestOrRefuse(request)
    await session.watch(link)
    if (undoingFor(state, request)?.status !== 'passed') {
      session.screen.line(`The rollback of ${printable(name)} did not pass, so the run is not aborted yet.`)
      return EXIT.failed
    }
  }
  return undefined
}
