import { setTimeout as sleep } from 'node:timers/promises'
import { errorMessage } from '../../src/plan/wording.ts'
import { workOf } from '../../src/run/engine/contingency-work.ts'
import type { DriveEffects, DriveOptions } from '../../src/run/engine/drive.ts'
import { refusalOf } from '../../src/run/engine/permit.ts'
import { currentSteps, isFinished, runStatus } from '../../src/run/progress/status.ts'
import type { Request } from '../../src/run/protocol/messages.ts'
import type { EventBody, LockProblem } from '../../src/run/state/events.ts'
import type { RunState, StepRun } from '../../src/run/state/state.ts'
import { QUIET_AFTER_SECONDS } from '../locks/lease.ts'
import { LocalLock } from '../locks/local.ts'
import type { Claimant, Lock, Obstacle } from '../locks/lock.ts'
import { SharedLock } from '../locks/shared.ts'
import { Turns } from '../system/turns.ts'

/** At this rate, two renewals may fail before others see the run as quiet. */
const RENEW_EVERY_MS = (QUIET_AFTER_SECONDS * 1000) / 3

export type Wait = Obstacle & { lookAgainMs: number }

/**
 * A run's hold on its lock, with each change to it on record. A shared lock comes on top of the local one, which
 * keeps this machine's runs in their queue, and keeps out those that were started without the setting.
 */
export class LockKeeper {
  readonly #state: RunState
  readonly #record: (event: EventBody) => void
  readonly #onFatal: (error: unknown) => void
  readonly #local: Lock
  readonly #locks: Lock[]
  readonly #renewals?: NodeJS.Timeout
  readonly #turns = new Turns()
  #nextLook?: Promise<Wait | undefined>
  #isReleased = false

  constructor(name: string, state: RunState, record: (event: EventBody) => void, onFatal: (error: unknown) => void) {
    const { rehearsal, sharedLock } = state.created
    this.#state = state
    this.#record = record
    this.#onFatal = onFatal
    this.#local = new LocalLock(name, rehearsal?.folder)
    this.#locks = [this.#local]
    if (!sharedLock || rehearsal) return
    this.#locks.push(new SharedLock(name, sharedLock))
    this.#renewals = setInterval(() => this.#renew(), RENEW_EVERY_MS).unref()
  }

  /** Takes or confirms the lock, and resolves to undefined if the run may act. Callers share a request that is still queued. */
  confirm(): Promise<Wait | undefined> {
    return (this.#nextLook ??= this.#turns.run(() => {
      this.#nextLook = undefined
      return this.#look()
    }))
  }

  /** Like `confirm`, but for a caller that will not wait in the queue. */
  async obstacle(): Promise<string | undefined> {
    const found = await this.confirm()
    await this.stopWaiting()
    return found?.text
  }

  /** A run that did not get all of its lock keeps no part of it. */
  async stopWaiting(): Promise<void> {
    this.#local.leaveQueue()
    const state = this.#state
    if (!state.hasLock && !state.isLockWaived) await this.#local.release(state.created.run)
  }

  /** Frees the lock of a run that is over, and otherwise lets the team see where the run has stopped. */
  async rest(): Promise<void> {
    if (!isFinished(this.#state) || this.#state.running.size) return this.#renew()
    if (this.#isReleased) return
    this.#isReleased = true
    await this.#turns.run(async () => {
      const problem = await this.#release()
      if (problem || this.#state.lockProblem?.kind === 'unreachable')
        this.#record({ type: 'lock-troubled', trouble: problem })
    })
  }

  async close(): Promise<void> {
    clearInterval(this.#renewals)
    await this.#turns.ended()
  }

  #renew(): void {
    if (this.#renewals && this.#state.hasLock && !isFinished(this.#state)) this.confirm().catch(this.#onFatal)
  }

  async #look(): Promise<Wait | undefined> {
    const state = this.#state
    if (state.lockProblem?.kind === 'lost') return { kind: 'lost', text: state.lockProblem.text, lookAgainMs: 0 }
    if (state.handOff) return { kind: 'lost', text: 'This run has been handed off.', lookAgainMs: 0 }
    if (this.#isReleased) return { kind: 'lost', text: 'This run is over.', lookAgainMs: 0 }
    for (const lock of this.#locks) {
      const obstacle = await lock.tryTake(
        claimantOf(state),
        state.hasLock && !(lock === this.#local && state.lacksLocalLock),
      )
      if (!obstacle) continue
      this.#note(obstacle)
      if (obstacle.kind === 'lost') await this.#release()
      // A store's message may differ at each try, and recording each one would fill the journal.
      const text = state.lockProblem?.text ?? obstacle.text
      return state.isLockWaived ? undefined : { ...obstacle, text, lookAgainMs: lock.lookEveryMs }
    }
    const isAsked = currentSteps(state).some(({ question }) => question?.kind === 'lock')
    if (!state.hasLock || state.lacksLocalLock || state.lockProblem || isAsked) this.#record({ type: 'lock-taken' })
    return undefined
  }

  #note(obstacle: Obstacle): void {
    const { kind, text } = obstacle
    const symptom = kind === 'held' ? undefined : { kind, text }
    const { by, reason } = (obstacle.kind === 'lost' && obstacle.unlocking) || {}
    if (symptom?.kind !== this.#state.lockProblem?.kind)
      this.#record({ type: 'lock-troubled', trouble: symptom, by, reason })
  }

  /** The shared lock is freed first, so that the next run on this machine finds it free. */
  async #release(): Promise<LockProblem | undefined> {
    let problem: LockProblem | undefined
    for (const lock of this.#locks.toReversed()) {
      await lock.release(this.#state.created.run).catch((error: unknown) => {
        const text = `The lock ${lock.label} could not be released, and may keep others waiting until \`stepgate unlock\` frees it.`
        problem = { kind: 'unreleased', text: `${text} ${errorMessage(error)}` }
      })
    }
    return problem
  }
}

export function claimantOf(state: RunState): Claimant {
  const { run, by, plan } = state.created
  const { user, host } = state.takenBy ?? by
  const step = currentSteps(state)[0]?.key ?? ''
  return { run, user, host, runbook: plan.title, step, status: runStatus(state) }
}

// The functions below are the places at which a run can have to wait for its lock.

const HEED_STOP_MS = 100

/** Waits for the lock before the first step. A run that has it is not asked again, so that checks can run in an outage. */
export async function awaitLock(effects: DriveEffects, keeper: LockKeeper, intent: DriveOptions): Promise<boolean> {
  const [stepRun] = currentSteps(effects.state)
  return !stepRun || effects.state.hasLock || wait(effects, keeper, stepRun, intent)
}

/** Confirms the lock before an action. It is also false after a wait, because the preconditions have to run again. */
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
  if ((request.type !== 'symptom' && request.type !== 'rollback') || refusalOf(state, request, isBusy)) return false
  return actsIn(state, request)
}

/** Whether any cell of this symptom or rollback is an action. */
export function actsIn(state: RunState, request: Parameters<typeof workOf>[1]): boolean {
  return workOf(state, request).cells.some(([, cell]) => !cell.verify)
}

/** Records on the step what is in the way, and waits. Resolves to false if the run should stop waiting. */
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
