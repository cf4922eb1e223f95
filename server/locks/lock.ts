import type { Actor } from '../../src/run/state/events.ts'

/** The record of a lock being taken away from a run. */
export interface Unlocking {
  run: string
  /** The time, in ISO 8601. */
  at: string
  by: Actor
  reason: string
}

export interface Holder {
  run: string
  /** Sentences that say who it is and how it stands, beginning "run ID". */
  text: string
}

/** Why a run may not act now. */
export type Obstacle =
  | { kind: 'held'; text: string; holder?: string }
  | { kind: 'unreachable'; text: string }
  | { kind: 'lost'; text: string; unlocking?: Unlocking }

/** What a run tells others about itself. */
export interface Claimant {
  run: string
  user: string
  host: string
  runbook: string
  step: string
  status: string
}

/** A lock name, in one of the places where locks are kept. */
export interface Lock {
  /** The lock's name and where it is kept, for messages. */
  readonly label: string
  /** How often a waiter should ask. */
  readonly lookEveryMs: number
  /**
   * Takes the lock if it is this run's turn, or confirms it. A run that `hadIt` never takes it anew:
   * somebody else may have changed the cluster in between.
   */
  tryTake(claimant: Claimant, hadIt: boolean): Promise<Obstacle | undefined>
  leaveQueue(): void
  /** Frees the lock if this run holds it, and says whether it did. `unlocking` goes on record with it. */
  release(run: string, unlocking?: Unlocking): Promise<boolean>
  /** Reads who holds the lock, and its unlockings, oldest first. */
  look(): Promise<{ holder?: Holder; unlockings: Unlocking[] }>
}

export function describeUnlocking({ run, at, by, reason }: Unlocking): string {
  return `${by.user} on ${by.host} took it away from run ${run} at ${at}, saying "${reason}".`
}

export function lossOf(label: string, run: string, unlockings: Unlocking[]): Obstacle {
  const unlocking = unlockings.findLast((each) => each.run === run)
  const how = unlocking ? describeUnlocking(unlocking) : 'It was removed or changed by other means.'
  return { kind: 'lost', text: `This run has lost the lock ${label}. ${how}`, unlocking }
}
