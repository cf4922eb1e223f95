import type { Break } from '../../src/remote/reach.ts'
import type { OpenChanges, Snapshot } from './snapshot.ts'
import type { Reports } from './terminal.ts'

export interface Job {
  code: string
  /** The runbook that the code stands in. */
  file: string
  snapshot: Snapshot
  /** Variables whose values are secret. The cell reports a new one before it goes on. */
  watched: string[]
  /** It may fetch a secret, so what a zx command prints is not echoed. */
  isDiscreet: boolean
  /** Where stdout and stderr go, when not to the terminal. */
  pipes?: { stdout: string; stderr: string }
  /** Typing that an earlier cell left unread must not answer this cell's prompt. */
  dropTyping: boolean
}

/** How a cell's process ended, beyond its status. */
export interface Ending {
  /** Missing if it never got to say. */
  changes?: OpenChanges
  /** Why none of its code ran. */
  notStarted?: string
  /** A command that it ended on could not be run, whatever status the cell came to. */
  hasUnrunCommand?: boolean
  /** Of a zx cell: what its commands printed, and its script never read. */
  unread?: string
  /** What it threw. */
  error?: string
  /** Of a cell on another host: how the connection kept its end from being seen. */
  broken?: Break
}

/** One kind of cell. */
export interface Language {
  /** The command that waits, in the terminal, to become the next cell. */
  spare(folder: string): string[]
  order(job: Job, env: NodeJS.ProcessEnv): string
  ending(reports: Reports): Ending
}

export const DROP_TYPING = `(
  PATH=$PATH:/usr/bin:/bin
  modes=$(stty -g) && stty -icanon min 0 time 0 && cat >/dev/null && stty "$modes"
) || :`
