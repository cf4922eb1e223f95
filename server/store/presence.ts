import fs from 'node:fs'
import os from 'node:os'
import { readProcess } from '../processes/table.ts'

/** Enough to tell, later and from another process, whether this very process still lives. */
export interface Presence {
  host: string
  boot: string
  pid: number
  started: string
}

function bootId(): string {
  const file = '/proc/sys/kernel/random/boot_id'
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim() : ''
}

export function ownPresence(): Presence {
  return { host: os.hostname(), boot: bootId(), pid: process.pid, started: readProcess(process.pid)?.started ?? '' }
}

/** A process on another machine (a shared home folder) cannot be looked at, and so has to count as alive. */
export function isElsewhere({ host, boot }: Presence): boolean {
  // A Mac's name changes with its network, and it has no boot id to tell that from another machine.
  return host !== os.hostname() && boot !== bootId()
}

export function isAlive(presence: Presence): boolean {
  if (isElsewhere(presence)) return true
  return presence.boot === bootId() && readProcess(presence.pid)?.started === presence.started
}
