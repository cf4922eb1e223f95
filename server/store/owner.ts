// At most one process at a time owns a run, and only that one writes its journal.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { readProcess } from '../processes/table.ts'
import { latestClaim, supersede } from './claims.ts'
import { runFolder } from './home.ts'

export interface Owner extends Presence {
  /** The socket at which viewers reach the owner. */
  socket: string
  /** A command with no terminal is its own runner, and leaves as soon as its run comes to rest. */
  isCommand: boolean
}

export function ownerFolder(id: string): string {
  return path.join(runFolder(id), 'owner')
}

export function liveOwner(id: string): Owner | undefined {
  const { holder } = latestClaim<Owner>(ownerFolder(id))
  return holder && isAlive(holder) ? holder : undefined
}

/** Returns the way to give the run up again, or nothing if it has an owner. */
export function takeOwnership(id: string, owner: Omit<Owner, keyof Presence>): (() => void) | undefined {
  const folder = ownerFolder(id)
  const claim = latestClaim<Owner>(folder)
  if (claim.holder && isAlive(claim.holder)) return undefined
  if (!supersede(folder, claim, { ...ownPresence(), ...owner })) return undefined
  // Emptying needs no free space, unlike a new claim.
  return () => fs.truncateSync(path.join(folder, String(claim.number + 1)))
}

/** Identifies a process well enough to tell, later and from another process, whether it still lives. */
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
