import type { Ending } from '../../../src/run/judge/judgement.ts'
import type { Snapshot } from '../../../src/run/state/values.ts'
import type { Reports } from '../terminal/terminal.ts'

export interface Job {
  code: string
  /** The runbook that the code stands in. */
  file: string
  snapshot: Snapshot
  /** A pattern for the upper-case names of the secrets that a zx cell, or a cell on another host, is to report. */
  watched?: string
  /** The file in which shell cells list the background jobs that they leave. */
  jobsFile: string
  /** Whether the cell may fetch a secret, in which case what a zx command prints is not echoed. */
  mayHoldSecret: boolean
  /** What a zx cell writes to its terminal before each command, which follows in base64 and ends with a BEL. */
  commandMark: string
  /** Where stdout and stderr go, when not to the terminal. */
  pipes?: { stdout: string; stderr: string }
  /** Typing that an earlier cell left unread must not answer this cell's prompt. */
  dropTyping: boolean
}

/** One kind of cell. */
export interface Language {
  announcesCommands?: true
  /** The command that waits, in the terminal, to become the next cell. */
  spare(folder: string): string[]
  order(job: Job, env: NodeJS.ProcessEnv): string
  ending(reports: Reports): Ending
}

export const DROP_TYPING = `(
  PATH=$PATH:/usr/bin:/bin
  modes=$(stty -g) && stty -icanon min 0 time 0 && cat >/dev/null && stty "$modes"
) || :`
