import fs from 'node:fs'
import path from 'node:path'
import { markOrphaned } from '../../src/run/fold/fold.ts'
import { runStatus } from '../../src/run/progress/status.ts'
import { JOURNAL_VERSION, type Created } from '../../src/run/state/events.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { Refusal } from '../system/refusal.ts'
import { makePrivateFolder, runFolder, runsFolder, stateHome, unwritableHome } from './home.ts'
import { JOURNAL_NAME, journalPath, JournalWriter, readJournal } from './journal.ts'
import { liveOwner } from './owner.ts'

export const RUN_ID = /^\d{8}-\d{6}-[0-9a-f]{6}$/

/** Stores a new run and returns its id. A run appears whole or not at all. */
export function storeRun(created: Omit<Created, 'type' | 'version' | 'run'>): string {
  const now = new Date()
  const time = now.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-')
  // A check is no run, and the dot keeps it out of every list for as long as it is stored.
  const run = `${created.check ? '.check-' : ''}${time}-${Math.random().toString(16).slice(2, 8).padEnd(6, '0')}`
  const draft = makePrivateFolder(path.join(runsFolder(), `.${run}`))
  try {
    const journal = new JournalWriter(path.join(draft, JOURNAL_NAME))
    journal.append({ type: 'created', version: JOURNAL_VERSION, run, at: now.getTime(), ...created }, true)
    journal.close()
    flushFolder(draft)
    fs.renameSync(draft, runFolder(run))
    flushFolder(runsFolder())
  } catch (error) {
    fs.rmSync(draft, { recursive: true, force: true })
    throw unwritableHome(error)
  }
  return run
}

export function flushFolder(folder: string): void {
  const fd = fs.openSync(folder, 'r')
  fs.fsyncSync(fd)
  fs.closeSync(fd)
}

export function requireRun(id: string): string {
  if (RUN_ID.test(id) && fs.existsSync(journalPath(id))) return id
  throw new Refusal(`There is no run "${id}". \`stepgate runs\` lists them.`)
}

/** The run as it stands, without writing to it. */
export function loadRun(id: string): RunState {
  const { state } = readJournal(requireRun(id))
  if ((runStatus(state) !== 'running' && !state.running.size) || liveOwner(id)) return state
  // The journal is read again, as the runner may have finished its step and left between the two reads.
  const settled = readJournal(id).state
  markOrphaned(settled)
  return settled
}

export function storedRunIds(): string[] {
  return fs.existsSync(runsFolder()) ? fs.readdirSync(runsFolder()).filter((name) => RUN_ID.test(name)) : []
}

/** The run is moved out of the list first, so that it is never seen half removed. */
export function removeRun({ run: id, rehearsal }: Created): void {
  // Only a rehearsal's folder inside this state folder is ever deleted, whatever a journal says.
  if (rehearsal)
    fs.rmSync(path.join(stateHome(), 'rehearsals', `stage-${rehearsal.folder.slice(-6).replace(/\W/g, '')}`), {
      recursive: true,
      force: true,
    })
  const doomed = path.join(runsFolder(), `.${requireRun(id)}`)
  fs.renameSync(runFolder(id), doomed)
  fs.rmSync(doomed, { recursive: true, force: true })
}
