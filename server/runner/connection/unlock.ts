// Takes a lock away from its holder, for the terminal and the page alike.
import fs from 'node:fs'
import type { Actor, LockLocation } from '../../../src/run/state/events.ts'
import { emptyPlan } from '../../../src/plan/plan.ts'
import { errorMessage } from '../../../src/plan/wording.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import { Masker } from '../../../src/secrets/masker.ts'
import { secretsIn } from '../../../src/secrets/names.ts'
import { Refusal } from '../../system/refusal.ts'
import { actor } from '../../system/actor.ts'
import { Link } from './link.ts'
import { journalPath } from '../../store/journal.ts'
import { loadRun } from '../../store/runs.ts'
import { StoreFailure } from '../../locks/lease.ts'
import { LocalLock } from '../../locks/local.ts'
import type { Lock } from '../../locks/lock.ts'
import { SharedLock } from '../../locks/shared.ts'

export type LockStatus = Awaited<ReturnType<Lock['look']>> & { lock: Lock }

/** Lists the shared lock first. If the holder is on this machine, its own setting says where that lock is. */
export async function lookAtLock(name: string, told: LockLocation | undefined): Promise<LockStatus[]> {
  const lock = new LocalLock(name)
  const local = { lock, ...(await lock.look()) }
  const place = told ?? (local.holder && createdOf(local.holder.run)?.sharedLock)
  if (!place) return [local]
  const shared = new SharedLock(name, place)
  return [{ lock: shared, ...(await reaching(shared, shared.look())) }, local]
}

/** Unlocks only if `run` still holds the lock, to spare a newer holder. Returns a note if that run could not be told. */
export async function unlock(
  statuses: LockStatus[],
  run: string,
  reason: string,
  via: Actor['via'],
): Promise<string | undefined> {
  if (!reason.trim()) throw new Refusal('Taking a lock away needs a reason, for the record.')
  const unlocking = { run, at: new Date().toISOString(), by: actor(via), reason: masked(reason.trim(), run) }
  let wasHeld = false
  for (const { lock, holder } of statuses) {
    if (holder?.run === run && (await reaching(lock, lock.release(run, unlocking)))) wasHeld = true
  }
  if (!wasHeld) throw new Refusal(`Run ${run} does not hold the lock ${statuses[0]?.lock.label}. Look again.`)
  return tell(run, via).catch((error: unknown) => `It is not in that run's own record yet. ${errorMessage(error)}`)
}

/** Tells a run of this state folder at once. Any other run finds out at its next renewal or action. */
async function tell(run: string, via: Actor['via']): Promise<undefined> {
  if (!/^[\w-]+$/.test(run) || !fs.existsSync(journalPath(run))) return
  const link = new Link()
  await link.connect(run, via === 'page' ? 'detached' : 'here', via)
  await link.request({ type: 'check-lock' }).finally(() => link.close())
}

/** The reason goes into a lock that others read. Of the run's secrets, only those in this environment are known here. */
function masked(reason: string, run: string): string {
  const plan = createdOf(run)?.plan ?? emptyPlan()
  const masker = new Masker()
  for (const [name, value = ''] of Object.entries(process.env)) {
    for (const secret of secretsIn(plan, name, value)) masker.learn(secret)
  }
  return masker.mask(reason)
}

function createdOf(run: string): RunState['created'] | undefined {
  try {
    return loadRun(run).created
  } catch {
    // A damaged journal is one reason to unlock, so it must not prevent it.
    return undefined
  }
}

function reaching<T>(lock: Lock, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw error instanceof StoreFailure
      ? new Refusal(`The lock ${lock.label} is out of reach. ${error.message}`)
      : error
  })
}
