import type { RunEvent } from '../run/state/events.ts'
import type { RunState } from '../run/state/state.ts'
import type { PasteData } from './data.ts'

/** All that is stored in the browser. It is plain JSON, and holds no secret. */
export interface Progress {
  /** The run's journal, as a runner would write it. */
  events: RunEvent[]
  /** What the reader's shell has of its own, of the variables that the page needs. */
  environment: Record<string, string>
  /** The checksum of each helper file that the shell is known to have. */
  sentFiles: Record<string, string>
  /** By attempt: how often a polled check had been run when its output last did not match. */
  misses?: Record<number, number>
  /** Of a run that the notebook has handed over: its `STEPGATE_RUN_DIR`. */
  folder?: string
  /** Baselines that version 1 took, and whose cells the run has yet to reach again; see `version-1.ts`. */
  baselines?: Record<string, string>
}

/** What making a cell's text, and judging its receipt, go by. It can be posted to a worker. */
export interface PasteState {
  data: PasteData
  progress: Progress
  state: RunState
}
