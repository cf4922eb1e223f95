import type { LockLocation } from '../../src/run/state/events.ts'
import { describeLock } from '../../src/run/progress/lock.ts'
import { GitLeases } from './git-leases.ts'
import { leasesIn } from './kubectl.ts'
import {
  blankLease,
  freed,
  heldBy,
  holderOf,
  type Lease,
  type LeaseStore,
  StoreFailure,
  unlockingsIn,
} from './lease.ts'
import { type Claimant, type Lock, lossOf, type Obstacle, type Unlocking } from './lock.ts'

/** A race is lost only when another run wins it, so many losses in a row mean that something else is wrong. */
const MOST_RACES = 10

/** A lock that a team shares. Every write names the version that was read, so of two at once the store takes one. */
export class SharedLock implements Lock {
  readonly label: string
  readonly lookEveryMs = 2000
  readonly #store: LeaseStore
  readonly #blank: Lease

  constructor(lock: string, place: LockLocation) {
    this.label = describeLock({ lock, sharedLock: place })
    this.#store = 'repository' in place ? new GitLeases(place.repository) : leasesIn(place)
    this.#blank = blankLease(lock)
  }

  async tryTake(claimant: Claimant, hadIt: boolean): Promise<Obstacle | undefined> {
    try {
      return await this.#change(async (lease): Promise<Obstacle | undefined> => {
        const holder = holderOf(lease)
        if (holder?.run !== claimant.run) {
          if (hadIt) return lossOf(this.label, claimant.run, unlockingsIn(lease))
          if (holder)
            return { kind: 'held', text: `The lock ${this.label} is held by ${holder.text}`, holder: holder.run }
        }
        await this.#store.write(heldBy(lease, claimant))
        return undefined
      })
    } catch (error) {
      if (!(error instanceof StoreFailure)) throw error
      return { kind: 'unreachable', text: `The lock ${this.label} cannot be confirmed. ${error.message}` }
    }
  }

  leaveQueue(): void {
    // A Lease has no queue.
  }

  release(run: string, unlocking?: Unlocking): Promise<boolean> {
    return this.#change(async (lease) => {
      if (holderOf(lease)?.run !== run) return false
      await this.#store.write(freed(lease, unlocking))
      return true
    })
  }

  async look(): ReturnType<Lock['look']> {
    const lease = await this.#read()
    return { holder: holderOf(lease), unlockings: unlockingsIn(lease) }
  }

  async #change<T>(decide: (lease: Lease) => Promise<T>): Promise<T> {
    for (let races = 1; ; races++) {
      try {
        return await decide(await this.#read())
      } catch (error) {
        if (!(error instanceof StoreFailure && error.isRace) || races === MOST_RACES) throw error
      }
    }
  }

  async #read(): Promise<Lease> {
    return (await this.#store.read(this.#blank.metadata.name)) ?? this.#blank
  }
}
