import { setTimeout as sleep } from 'node:timers/promises'
import { RunnerLost } from '../../../src/run/protocol/client.ts'
import { describeHandOff } from '../../../src/run/progress/hand-off.ts'
import { askedAgain } from '../../../src/run/progress/lost-secrets.ts'
import { isFinished } from '../../../src/run/progress/status.ts'
import { Refusal } from '../../system/refusal.ts'
import { OpenRun } from '../../api/open-run.ts'
import { liveOwner } from '../../store/owner.ts'
import { runNamed } from '../../store/run-names.ts'
import { loadRun } from '../../store/runs.ts'
import { abortRun, type Aborting } from '../session/abort.ts'
import { givenInputs, type LockFlags, type RunFlags } from '../session/flags.ts'
import { Session } from '../session/session.ts'
import { acceptanceOfShell, type ShellFlags } from '../session/shell.ts'

/** A command that was its own runner is given five seconds to leave. */
const [MAX_LOOKS, LOOK_EVERY_MS] = [200, 25]

export interface AbortFlags
  extends Aborting, LockFlags, ShellFlags, Pick<RunFlags, 'input' | 'inputs' | 'ignoreUnknown' | 'json'> {}

export async function abort(name: string, flags: AbortFlags): Promise<number> {
  const id = runNamed(name)
  const stored = loadRun(id)
  if (stored.handOff) throw new Refusal(describeHandOff(stored))
  if (isFinished(stored)) throw new Refusal(`Run ${id} is over already.`)
  if (flags.pastIrreversible !== undefined && !flags.rollback)
    throw new Refusal('--past-irreversible goes with --rollback.')
  const inputs = givenInputs(flags, stored.created.plan, askedAgain(stored))
  const acceptance = flags.rollback || flags.acceptEnv !== undefined ? acceptanceOfShell(stored, flags) : undefined
  const session = new Session(flags)
  const agrees = async (question: string): Promise<boolean> =>
    flags.yes || (session.isInteractive && session.prompts.agrees(question))

  if (liveOwner(id)) await stopFirst(id, () => agrees('It is running. Stop it, and abort?'))
  return session.join(id, async (link) => {
    if (acceptance) await link.requestOrRefuse({ ...acceptance, isForRollback: true })
    await session.decideOnLock(link)
    if (flags.rollback || session.isInteractive)
      await link.giveInputs({ ...(flags.rollback && (await link.fetchSecrets(inputs))), ...inputs })
    return abortRun(session, link, flags)
  })
}

async function stopFirst(id: string, agrees: () => Promise<boolean>): Promise<void> {
  const link = await OpenRun.open(id, { via: 'terminal', where: 'detached' })
  try {
    if (!link.isAtRest && !(await agrees())) throw new Refusal(`Run ${id} is running. Add --yes to stop it first.`)
    await link.request({ type: 'stop' })
    await link.rested()
  } catch (error) {
    if (!(error instanceof RunnerLost)) throw error
  } finally {
    await link.close()
  }
  for (let looks = 0; looks < MAX_LOOKS && liveOwner(id)?.isCommand; looks++) await sleep(LOOK_EVERY_MS)
}
