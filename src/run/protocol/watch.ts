/** The first is the one to offer. */
export const SIGNALS = ['SIGKILL', 'SIGTERM', 'SIGINT'] as const

export const WHY_SIGKILL =
  'Some programs, such as talosctl health, exit 0 on SIGTERM or SIGINT, and whatever called them then goes on as if ' +
  'they had passed. SIGKILL always counts as a failure.'

export interface WatchedProcess {
  pid: number
  /** With the id, this names the process in a `signal` request. */
  started: string
  /** 0 for the cell itself, 1 for its children, and so on. */
  depth: number
  command: string
  elapsedSeconds: number
  cpuSeconds: number
}

/** Sent once a second for each running cell. */
export interface Watch {
  attempt: number
  /** When it last printed anything, in milliseconds since 1970. */
  silentSince: number
  /** It has been silent for long, and its processes have used next to no CPU time meanwhile. */
  isHung: boolean
  processes: WatchedProcess[]
}
