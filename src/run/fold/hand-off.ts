// What it does to a run to be given up by one person, and taken by another.
import type { EventOf, RunEvent } from '../state/events.ts'
import type { RunState } from '../state/state.ts'

/** A note, or a signature that is handed in, takes a run nowhere. The others are done to it from outside. */
const NO_DRIVING: RunEvent['type'][] = ['noted', 'approved', 'lock-troubled', 'runner-started']

export function noteDriver({ drivers }: RunState, event: RunEvent): void {
  if (!('by' in event) || !event.by || NO_DRIVING.includes(event.type)) return
  const { user, account } = event.by
  const known = drivers.get(user) ?? new Set([user])
  for (const name of [account, ...('addresses' in event ? (event.addresses ?? []) : [])]) if (name) known.add(name)
  drivers.set(user, known)
}

export function applyHandOff(state: RunState, event: EventOf<'handed-off' | 'hand-off-pushed' | 'taken'>): void {
  const { handOff } = state
  if (event.type === 'handed-off') {
    if (event.note) state.notes.push({ ...event, text: event.note })
    state.handOff = { ...event, pushesInDoubt: 0, isPushed: false }
    return
  }
  if (!handOff) throw new Error('the run has not been handed off')
  if (event.type === 'hand-off-pushed') {
    handOff.team = event.team
    handOff.pushesInDoubt += event.stage === 'started' ? 1 : -1
    handOff.isPushed ||= event.stage === 'done'
    return
  }
  state.mayBeOnOffer = event.reason !== undefined
  const { team = handOff.team ?? state.created.team, sharedLock = state.created.sharedLock, by } = event
  state.created = { ...state.created, team, sharedLock }
  // The giver's leave to go on without the lock is not the taker's.
  Object.assign(state, {
    handOff: undefined,
    takenBy: by,
    isTakenOver: true,
    lacksLocalLock: state.hasLock,
    isLockWaived: false,
  })
}
