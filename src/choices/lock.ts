// What a person can do about a lock that stands in the way.
import { lockWayOf } from '../run/progress/lock.ts'
import type { RunState, StepRun } from '../run/state/state.ts'
import { quoteIfNeeded } from '../shell/quote.ts'
import { type Choice, MEANINGS, resumeAt } from './choice.ts'

const WAYS = {
  waive: {
    label: 'Go on without it',
    flag: '--without-lock',
    warning: 'Until the lock answers again, nothing keeps a run on another machine out.',
  },
  retake: {
    label: 'Ask again',
    flag: '--retake-lock',
    warning: 'Another run may have changed things since. The next step that you run waits for the lock.',
  },
}

export function lockChoices(state: RunState, { key, question }: StepRun): Choice[] {
  const way = lockWayOf(state)
  const base = { about: 'lock', repeatsAction: false, needs: 'reason' } as const
  if (way) {
    const { flag, ...words } = WAYS[way]
    const command = state.isAborting
      ? `abort ${state.created.run} --rollback ${flag} REASON`
      : resumeAt(state, key, `${flag} REASON`)
    const request = { type: 'lock', way, reason: '' } as const
    return [{ ...base, ...words, id: `${way}-lock`, meaning: MEANINGS[way], command, request }]
  }
  if (question?.kind !== 'lock' || !question.holder) return []
  return [
    {
      ...{ ...base, id: 'unlock', label: 'Unlock', meaning: 'take the lock away from that run, on record' },
      warning: 'Its work may be half done, and a cell that it is running goes on. It will start no further action.',
      command: `unlock ${quoteIfNeeded(state.created.lock ?? '')} --run ${quoteIfNeeded(question.holder)} --reason TEXT`,
    },
  ]
}
