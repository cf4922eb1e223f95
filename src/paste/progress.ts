import type { RunEvent } from '../run/state/events.ts'
import type { RunState } from '../run/state/state.ts'
import type { PasteData } from './data.ts'

/** All that is stored in the browser. It is plain JSON, and holds no secret. */
export interface Progress {
  /** The run's journal, as a runner would write it. */
  events: RunEvent[]
  /** The values that the reader's own environment has for the variables that the page needs. */
  environment: Record<string, string>
  /** The checksum of each helper file that the shell is known to have. */
  sentFiles: Record<string, string>
  /** For each attempt of a polled check, how often it had been run when its output last did not match. */
  misses?: Record<number, number>
  /** The `STEPGATE_RUN_DIR` of a run that the notebook has handed over. */
  folder?: string
  /** Baselines that version 1 took, and whose cells the run has yet to reach again; see `version-1-baselines.ts`. */
  baselines?: Record<string, string>
}

/** All that is needed to make a cell's order and to judge its receipt. It can be posted to a worker. */
export interface PasteState {
  data: PasteData
  progress: Progress
  state: RunState
}
