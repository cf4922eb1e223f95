// The places at which a run's lock can hold it up.
import { setTimeout as sleep } from 'node:timers/promises'
import { workOf } from '../../src/run/engine/contingency-work.ts'
import type { Intent, Machinery } from '../../src/run/engine/drive.ts'
import { refusalOf } from '../../src/run/engine/permit.ts'
import { currentSlots, isFinished } from '../../src/run/progress/status.ts'
import type { Request } from '../../src/run/protocol/messages.ts'
import type { RunState, Slot } from '../../src/run/state/state.ts'
import type { LockKeeper } from './lock-keeper.ts'

const HEED_STOP_MS = 100

/** Before the first step. A run that has its lock may run checks in an outage, so it is not asked again here. */
export async function awaitLock(machinery: Machinery, keeper: LockKeeper, intent: Intent): Promise<boolean> {
  const [slot] = currentSlots(machinery.state)
  return !slot || machinery.state.hasLock || wait(machinery, keeper, slot, intent)
}

/** Before an action. After a wait its preconditions have to run again, so it is false then too. */
export async function mayAct(machinery: Machinery, keeper: LockKeeper, slot: Slot, intent: Intent): Promise<boolean> {
  if (!(await wait(machinery, keeper, slot, intent))) intent.stop()
  if (intent.isStopped()) return false
  if (slot.phase === 'running') return true
  machinery.record({ type: 'step-resumed', slot: slot.key })
  return false
}

/** Whether the lock has to be confirmed before this request is taken. Such a request does not wait for it. */
export function needsLock(state: RunState, request: Request, isBusy: boolean): boolean {
  if (request.type === 'check-lock') return state.hasLock && !isFinished(state)
  if ((request.type !== 'trouble' && request.type !== 'rollback') || refusalOf(state, request, isBusy)) return false
  return workOf(state, request).cells.some(([, cell]) => !cell.verify)
}

/** Says on the step what is in the way. False if the run is not to wait any longer. */
async function wait({ record }: Machinery, keeper: LockKeeper, slot: Slot, intent: Intent): Promise<boolean> {
  try {
    while (!intent.isStopped()) {
      const found = await keeper.confirm()
      if (!found) return true
      const { text } = found
      if (slot.question?.kind !== 'lock' || slot.question.text !== text) {
        const holder = found.kind === 'held' ? found.holder : undefined
        record({ type: 'step-paused', slot: slot.key, question: { kind: 'lock', text, holder } })
      }
      if (intent.noWait || found.kind === 'lost') break
      for (let left = found.lookAgainMs; left > 0 && !intent.isStopped(); left -= HEED_STOP_MS)
        await sleep(HEED_STOP_MS)
    }
    return false
  } finally {
    await keeper.stopWaiting()
  }
}
