export type Command = [program: string, ...args: string[]]

/** Keeps commands from writing outside some folders, and from the network. */
export interface Confinement {
  /** Gives a command that becomes this one: it has the same process id, group and session. */
  wrap(command: Command, cwd?: string): Command
  /** Commands that have started stay confined. */
  close(): void
}

/** What confined commands may change. Each path exists, and has no link in it. */
export interface Bounds {
  writable: string[]
  /** A folder in which the confinement may keep files of its own. */
  scratch: string
  /** A folder whose sockets are Stepgate's own, and are left as they are. */
  ownSockets: string
}

/** This system cannot confine a command. The message says why. */
export class CannotConfine extends Error {}

export const UNCONFINED: Confinement = { wrap: (command) => command, close: () => undefined }
