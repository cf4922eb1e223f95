// What an action printed, stream by stream, so that a mended `expect` can be judged without running the action again.
import fs from 'node:fs'
import path from 'node:path'
import type { Output } from '../../src/expect/output/verdict.ts'
import type { Changes } from '../../src/run/state/values.ts'
import { makePrivateFolder, PRIVATE_FILE, runFolder } from './home.ts'

export interface KeptOutput {
  streams: Partial<Omit<Output, 'unread'>>
  /** What the cell leaves behind if it passes. */
  changes: Changes
}

function keptPath(run: string, attempt: number): string {
  return path.join(runFolder(run), 'output', `${attempt}.json`)
}

/** Returns false if it could not be written, as on a full disk. */
export function writeKeptOutput(run: string, attempt: number, kept: KeptOutput): boolean {
  const file = keptPath(run, attempt)
  try {
    makePrivateFolder(path.dirname(file))
    fs.writeFileSync(file, JSON.stringify(kept), { mode: PRIVATE_FILE })
    return true
  } catch {
    // A part of the file would take room that the journal needs.
    if (fs.existsSync(file)) fs.rmSync(file)
    return false
  }
}

export function removeKeptOutput(run: string, attempt: number): void {
  fs.rmSync(keptPath(run, attempt), { force: true })
}

/** Returns undefined if the file has gone or is cut short, which JSON does not hide. */
export function readKeptOutput(run: string, attempt: number): KeptOutput | undefined {
  try {
    return JSON.parse(fs.readFileSync(keptPath(run, attempt), 'utf8')) as KeptOutput
  } catch {
    return undefined
  }
}
