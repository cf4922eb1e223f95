// What a run knows of its lock, and what a person may decide about it.
import type { Created, LockLocation } from '../state/events.ts'
import type { RunState } from '../state/state.ts'

export function describeLockScope(shared: LockLocation | undefined): string {
  if (!shared) return 'on this machine only'
  return `shared through ${'repository' in shared ? shared.repository : `${shared.context}/${shared.namespace}`}`
}

export function describeLock({ lock, sharedLock }: Pick<Created, 'lock' | 'sharedLock'>): string {
  return `${lock} (${describeLockScope(sharedLock)})`
}

/** The one decision that would let the run go on, if its lock is what stands in the way. */
export function lockWayOf({ lockProblem, isLockWaived }: RunState): 'retake' | 'waive' | undefined {
  if (lockProblem?.kind === 'lost') return 'retake'
  return lockProblem?.kind === 'unreachable' && !isLockWaived ? 'waive' : undefined
}

export function describeLockProblem({ lockProblem, isLockWaived }: RunState): string | undefined {
  return lockProblem && `${lockProblem.text}${isLockWaived ? ' The run has been told to go on without it.' : ''}`
}
