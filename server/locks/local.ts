import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { errorMessage } from '../../src/plan/wording.ts'
import { describeLock } from '../../src/run/progress/lock.ts'
import { currentSteps, isFinished, runStatus } from '../../src/run/progress/status.ts'
import { createExclusively, latestClaim, numbersIn, supersede } from '../store/claims.ts'
import { stateHome } from '../store/home.ts'
import { journalPath } from '../store/journal.ts'
import { isAlive, liveOwner, ownPresence, type Presence } from '../store/owner.ts'
import { loadRun } from '../store/runs.ts'
import { lossOf, type Claimant, type Lock, type Obstacle, type Unlocking } from './lock.ts'

interface Holder {
  run: string
}

/**
 * A lock among the runs of one state folder. It is held by a run, not by a process, so it outlives a crash.
 * A place in the queue is a process's, and goes with it.
 */
export class LocalLock implements Lock {
  readonly label: string
  readonly lookEveryMs = 100
  readonly #claims: string
  readonly #queue: string
  readonly #unlockings: string
  #ticket?: number
  #known?: { version: string; text?: string }

  /** A rehearsal gives its own `home`, as it has a cluster of its own. */
  constructor(name: string, home = stateHome()) {
    const folder = path.join(home, 'locks', createHash('sha256').update(name).digest('hex').slice(0, 32))
    this.label = describeLock({ lock: name })
    this.#claims = path.join(folder, 'holder')
    this.#queue = path.join(folder, 'queue')
    this.#unlockings = path.join(folder, 'unlockings')
  }

  async tryTake({ run }: Claimant, hadIt: boolean): Promise<Obstacle | undefined> {
    const obstacle = this.#obstacle(run, hadIt)
    if (!obstacle) this.leaveQueue()
    return obstacle
  }

  leaveQueue(): void {
    if (this.#ticket !== undefined) fs.rmSync(path.join(this.#queue, String(this.#ticket)), { force: true })
    this.#ticket = undefined
  }

  async release(run: string, unlocking?: Unlocking): Promise<boolean> {
    const claim = latestClaim<Holder>(this.#claims)
    if (claim.holder?.run !== run) return false
    // The unlocking is recorded first, so that the run can never find its lock gone with no word of why.
    while (unlocking && !createExclusively(this.#unlockings, (numbersIn(this.#unlockings).at(-1) ?? 0) + 1, unlocking));
    supersede(this.#claims, claim, undefined)
    return true
  }

  async look(): ReturnType<Lock['look']> {
    const run = latestClaim<Holder>(this.#claims).holder?.run
    const text = run && this.#describe(run)
    return { holder: run && text ? { run, text } : undefined, unlockings: this.#readUnlockings() }
  }

  #readUnlockings(): Unlocking[] {
    return numbersIn(this.#unlockings).map(
      (number) => JSON.parse(fs.readFileSync(path.join(this.#unlockings, String(number)), 'utf8')) as Unlocking,
    )
  }

  #obstacle(run: string, hadIt: boolean): Obstacle | undefined {
    const claim = latestClaim<Holder>(this.#claims)
    const holder = claim.holder?.run
    if (holder === run) return undefined
    // With no claim ever made, the run has been brought here from another state folder.
    if (hadIt && claim.number > 0) return lossOf(this.label, run, this.#readUnlockings())
    const ahead = this.#waitersAhead(run)
    const held = holder && this.#describe(holder)
    const queued = ahead.length ? ` Ahead in the queue: ${ahead.join(', ')}.` : ''
    if (held) return { kind: 'held', text: `The lock ${this.label} is held by ${held}${queued}`, holder }
    if (ahead.length) return { kind: 'held', text: `The lock ${this.label} is about to be taken.${queued}` }
    return supersede<Holder>(this.#claims, claim, { run }) ? undefined : this.#obstacle(run, hadIt)
  }

  #waitersAhead(run: string): string[] {
    while (this.#ticket === undefined) {
      const number = (numbersIn(this.#queue).at(-1) ?? 0) + 1
      if (createExclusively(this.#queue, number, { ...ownPresence(), run })) this.#ticket = number
    }
    const ticket = this.#ticket
    return numbersIn(this.#queue)
      .filter((number) => number < ticket)
      .flatMap((number) => {
        const file = path.join(this.#queue, String(number))
        const waiter = readTicket(file)
        if (waiter && isAlive(waiter)) return waiter.run
        if (waiter) fs.rmSync(file, { force: true })
        return []
      })
  }

  /** Returns undefined if that run is over. Its journal is read again only when it has changed. */
  #describe(id: string): string | undefined {
    const size = fs.statSync(journalPath(id), { throwIfNoEntry: false })?.size
    if (size === undefined) return undefined
    const version = `${id} ${size} ${liveOwner(id)?.pid}`
    if (this.#known?.version !== version) this.#known = { version, text: describeHolder(id) }
    return this.#known.text
  }
}

function readTicket(file: string): (Presence & Holder) | undefined {
  try {
    return JSON.parse(fs.readFileSync(file, 'utf8')) as Presence & Holder
  } catch {
    // The waiting process has just left the queue.
    return undefined
  }
}

function describeHolder(id: string): string | undefined {
  try {
    const state = loadRun(id)
    // A run that is with the team holds its lock there.
    if (isFinished(state) || state.handOff?.isPushed) return undefined
    const { plan, by } = state.created
    const status = runStatus(state)
    const stuck = status === 'failed' || status === 'unknown'
    const standing = stuck
      ? ` Its step "${currentSteps(state)[0]?.key}" is ${status}: finish that run, or abort it.`
      : ''
    return `run ${id} ("${plan.title}", started by ${by.user}).${standing}`
  } catch (error) {
    return `run ${id}. ${errorMessage(error)} \`stepgate unlock\` frees the lock.`
  }
}
