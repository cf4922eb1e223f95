import os from 'node:os'
import type { Actor } from '../../src/run/state/events.ts'

function userName(): string {
  try {
    return os.userInfo().username
  } catch {
    // A container's user may have no name.
    return process.env.USER ?? `uid ${process.getuid?.()}`
  }
}

const identity = { user: userName(), host: os.hostname() }

export function actor(via: Actor['via']): Actor {
  return { ...identity, via }
}
