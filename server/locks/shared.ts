import type { LeaseLocation } from '../../src/run/state/events.ts'
import { describeLock } from '../../src/run/progress/lock.ts'
import { ApiFailure, callApi } from './kubectl.ts'
import { blankLease, freed, heldBy, holderOf, type Lease, unlockingsIn } from './lease.ts'
import { type Claimant, type Lock, lossOf, type Obstacle, type Unlocking } from './lock.ts'

/** A race is lost only when another run wins it, so many losses in a row mean that something else is wrong. */
const MOST_RACES = 10

/** A lock that a team shares. Every write names the version that was read, so of two at once the API takes one. */
export class SharedLock implements Lock {
  readonly label: string
  readonly lookEveryMs = 2000
  readonly #place: LeaseLocation
  readonly #blank: Lease
  readonly #leases: string

  constructor(lock: string, place: LeaseLocation) {
    this.label = describeLock({ lock, sharedLock: place })
    this.#place = place
    this.#blank = blankLease(lock)
    this.#leases = `/apis/${this.#blank.apiVersion}/namespaces/${place.namespace}/leases`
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
        await this.#write(heldBy(lease, claimant))
        return undefined
      })
    } catch (error) {
      if (!(error instanceof ApiFailure)) throw error
      return { kind: 'unreachable', text: `The lock ${this.label} cannot be confirmed. ${error.message}` }
    }
  }

  leaveQueue(): void {
    // A Lease has no queue.
  }

  release(run: string, unlocking?: Unlocking): Promise<boolean> {
    return this.#change(async (lease) => {
      if (holderOf(lease)?.run !== run) return false
      await this.#write(freed(lease, unlocking))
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
        const isRace = error instanceof ApiFailure && ['Conflict', 'AlreadyExists'].includes(error.reason ?? '')
        if (!isRace || races === MOST_RACES) throw error
      }
    }
  }

  async #read(): Promise<Lease> {
    const { name } = this.#blank.metadata
    try {
      return asLease(await callApi(this.#place, 'get', `${this.#leases}/${name}`))
    } catch (error) {
      // A proxy in front of an API that is down may say 404 too, but it does not know the Lease's name.
      if (
        error instanceof ApiFailure &&
        error.reason === 'NotFound' &&
        /^[^:]*: (leases|namespaces)\b/.test(error.message)
      )
        return this.#blank
      throw error
    }
  }

  async #write(lease: Lease): Promise<void> {
    const { name, resourceVersion } = lease.metadata
    const [verb, address] = resourceVersion
      ? (['replace', `${this.#leases}/${name}`] as const)
      : (['create', this.#leases] as const)
    asLease(await callApi(this.#place, verb, address, lease))
  }
}

function asLease(answer: unknown): Lease {
  const lease = answer as Lease | null
  if (lease?.kind === 'Lease' && lease.metadata?.resourceVersion) return lease
  throw new ApiFailure('The answer is not a Lease.')
}
