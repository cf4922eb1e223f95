/** The first signal is the one offered by default. */
export const SIGNALS = ['SIGKILL', 'SIGTERM', 'SIGINT'] as const

export const WHY_SIGKILL =
  'Some programs, such as talosctl health, exit 0 on SIGTERM or SIGINT, and whatever called them then goes on as if ' +
  'they had passed. SIGKILL always counts as a failure.'

export interface WatchedProcess {
  pid: number
  /** The start time, which together with `pid` names the process in a `signal` request. */
  started: string
  /** This is 0 for the cell itself, 1 for its children, and so on. */
  depth: number
  command: string
  elapsedSeconds: number
  cpuSeconds: number
}

/** The runner sends this once a second for each running cell. */
export interface Watch {
  attempt: number
  /** When the cell last printed anything, in milliseconds since 1970. */
  silentSince: number
  /** Whether the cell has been silent for long, while its processes used next to no CPU time. */
  isHung: boolean
  /** The unfinished line at which the cell has fallen silent, if that line looks like a question. */
  prompt?: string
  /** Why the cell's output is held back until its end, as a clause. */
  heldBecause?: string
  processes: WatchedProcess[]
}

/** Stands for a prompt that cannot be shown, since it is part of held output. */
export const HELD_PROMPT = '(held back)'

export function describeHold({ heldBecause, prompt }: Watch): string {
  const waiting = prompt === HELD_PROMPT ? ' It seems to wait at a prompt.' : prompt ? ` It asks: ${prompt}` : ''
  return `The cell's output is held back until it ends, because ${heldBecause}.${waiting}`
}

export const NO_LONGER_KEPT =
  'The runner no longer has that output. Reveal it for the whole run, and run the cell again.'
