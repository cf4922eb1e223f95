// The places at which a run's lock can hold it up.
import { setTimeout as sleep } from 'node:timers/promises'
import { workOf } from '../../src/run/engine/contingency-work.ts'
import type { DriveOptions, DriveEffects } from '../../src/run/engine/drive.ts'
import { refusalOf } from '../../src/run/engine/permit.ts'
import { currentSteps, isFinished } from '../../src/run/progress/status.ts'
import type { Request } from '../../src/run/protocol/messages.ts'
import type { RunState, StepRun } from '../../src/run/state/state.ts'
import type { LockKeeper } from './lock-keeper.ts'

const HEED_STOP_MS = 100

/** Before the first step. A run that has its lock may run checks in an outage, so it is not asked again here. */
export async function awaitLock(effects: DriveEffects, keeper: LockKeeper, intent: DriveOptions): Promise<boolean> {
  const [stepRun] = currentSteps(effects.state)
  return !stepRun || effects.state.hasLock || wait(effects, keeper, stepRun, intent)
}

/** Before an action. After a wait its preconditions have to run again, so it is false then too. */
export async function mayAct(
  effects: DriveEffects,
  keeper: LockKeeper,
  stepRun: StepRun,
  intent: DriveOptions,
): Promise<boolean> {
  if (!(await wait(effects, keeper, stepRun, intent))) intent.stop()
  if (intent.isStopped()) return false
  if (stepRun.phase === 'running') return true
  effects.record({ type: 'step-resumed', slot: stepRun.key })
  return false
}

/** Whether the lock has to be confirmed before this request is taken. Such a request does not wait for it. */
export function needsLock(state: RunState, request: Request, isBusy: boolean): boolean {
  if (request.type === 'check-lock') return state.hasLock && !isFinished(state)
  if ((request.type !== 'trouble' && request.type !== 'rollback') || refusalOf(state, request, isBusy)) return false
  return workOf(state, request).cells.some(([, cell]) => !cell.verify)
}

/** Says on the step what is in the way. False if the run is not to wait any longer. */
async function wait(
  { record }: DriveEffects,
  keeper: LockKeeper,
  stepRun: StepRun,
  intent: DriveOptions,
): Promise<boolean> {
  try {
    while (!intent.isStopped()) {
      const found = await keeper.confirm()
      if (!found) return true
      const { text } = found
      if (stepRun.question?.kind !== 'lock' || stepRun.question.text !== text) {
        const holder = found.kind === 'held' ? found.holder : undefined
        record({ type: 'step-paused', slot: stepRun.key, question: { kind: 'lock', text, holder } })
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
