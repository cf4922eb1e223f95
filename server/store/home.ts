import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { errorCode, Refusal } from '../system/refusal.ts'

export const PRIVATE_FILE = 0o600
const PRIVATE_FOLDER = 0o700

export function stateHome(): string {
  const { STEPGATE_HOME, XDG_STATE_HOME } = process.env
  return path.resolve(STEPGATE_HOME || path.join(XDG_STATE_HOME || path.join(os.homedir(), '.local/state'), 'stepgate'))
}

export function runsFolder(): string {
  return path.join(stateHome(), 'runs')
}

export function runFolder(id: string): string {
  return path.join(runsFolder(), id)
}

export function makePrivateFolder(folder: string): string {
  try {
    fs.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER })
    return folder
  } catch (error) {
    throw unwritableHome(error)
  }
}

export function unwritableHome(error: unknown): Refusal {
  return new Refusal(
    `Cannot write to the state folder ${stateHome()} (${errorCode(error)}); set STEPGATE_HOME to another.`,
  )
}

/** What cells know as `STEPGATE_RUN_DIR`. */
export function filesFolder(id: string): string {
  return path.join(runFolder(id), 'files')
}

/** Where a run with `--record-rehearsal` keeps its own copy of the rehearsal file. */
export function recordedScriptPath(id: string): string {
  return path.join(runFolder(id), 'rehearsal.yaml')
}
