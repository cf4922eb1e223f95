import { lockLocation } from '../../locks/location.ts'
import { describeUnlocking } from '../../locks/lock.ts'
import { lookAtLock, unlock as takeAway } from '../../runner/connection/unlock.ts'
import { idNamed } from '../../store/run-names.ts'
import { Refusal } from '../../system/refusal.ts'
import { EXIT } from '../terminal/exit.ts'
import { printable } from '../../../src/report/printable.ts'

export interface UnlockFlags {
  reason?: string
  run?: string
}

export async function unlock(name: string, { reason, run: named }: UnlockFlags): Promise<number> {
  const say = (text: string): void => console.log(printable(text))
  const statuses = await lookAtLock(name, lockLocation())
  const holders = statuses.flatMap(({ holder }) => holder?.run ?? [])
  const run = named === undefined ? undefined : idNamed(named, holders)
  const held = statuses.find(({ holder }) => holder && holder.run === (run ?? holder.run))
  const { lock, holder, unlockings = [] } = held ?? statuses[0] ?? {}
  say(`The lock ${lock?.label} is ${holder ? `held by ${holder.text}` : 'free.'}`)
  for (const earlier of unlockings) say(`Earlier, ${describeUnlocking(earlier)}`)
  if (!holder) throw new Refusal('There is nothing to unlock.')
  if (reason === undefined) throw new Refusal('Nothing has changed. To take it away, add --reason TEXT.')

  const note = await takeAway(statuses, run ?? holder.run, reason, 'terminal')
  say(`It is free now. Run ${holder.run} starts no further action, but a cell that it is running goes on.`)
  if (note) say(note)
  return EXIT.done
}
