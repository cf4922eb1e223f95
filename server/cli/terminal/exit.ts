import type { RunStatus } from '../../../src/run/state/state.ts'

export const EXIT = { done: 0, failed: 1, refused: 2, waiting: 3, interrupted: 130 } as const

export const EXIT_OF_STATUS: Record<RunStatus, number> = {
  passed: EXIT.done,
  failed: EXIT.failed,
  unknown: EXIT.failed,
  aborted: EXIT.failed,
  unresolved: EXIT.failed,
  waiting: EXIT.waiting,
  running: EXIT.waiting,
}

/** The person pressed Ctrl-C at a question. */
export class Cancelled extends Error {}
