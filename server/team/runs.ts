// A run in the team's repository: its journal and its recordings, under one ref.
import fs from 'node:fs'
import path from 'node:path'
import { checkEvent } from '../../src/run/state/schema.ts'
import { makePrivateFolder, PRIVATE_FILE, runFolder } from '../store/home.ts'
import { JOURNAL_NAME, type JournalContents, parseJournal } from '../store/journal.ts'
import { Refusal } from '../system/refusal.ts'
import { LIMITS } from './export.ts'
import { LONG_MS, type Repository, type StoredFile } from './repository.ts'

export const RUNS = 'refs/stepgate/runs/'

export interface TeamRun extends JournalContents {
  commit: string
  recordings: StoredFile[]
}

export function tooLarge(id: string): Refusal {
  return new Refusal(`Run ${id} in the team’s repository has no journal, or is larger than Stepgate makes one.`)
}

/** Anybody who can push may have written these bytes. @throws Refusal */
export function checkedJournal(id: string, bytes: Buffer): JournalContents {
  const contents = parseJournal(bytes, { id, place: `of run ${id} in the team’s repository`, check: checkEvent })
  const { run } = contents.state.created
  if (run !== id) throw new Refusal(`The team’s repository has the journal of run ${run} under the name of run ${id}.`)
  return contents
}

/** It is undefined if the run has never been pushed. @throws Refusal */
export async function fetchRun(repository: Repository, id: string): Promise<TeamRun | undefined> {
  const { commit, files = [] } = (await repository.latest(RUNS + id, LONG_MS)) ?? {}
  if (commit === undefined) return undefined
  const journal = files.find(({ name }) => name === JOURNAL_NAME)
  const recordings = files.filter(({ name }) => /^output\/\d{1,9}\.cast$/.test(name))
  const total = recordings.reduce((sum, { bytes }) => sum + bytes, 0)
  if (!journal || journal.bytes > LIMITS.journal || total > 2 * LIMITS.recordings) throw tooLarge(id)
  const [bytes = Buffer.alloc(0)] = await repository.read([journal])
  return { ...checkedJournal(id, bytes), commit, recordings }
}

/** Writes the run's recordings into the folder of this name among the runs. */
export async function copyRecordings(repository: Repository, { recordings }: TeamRun, folder: string): Promise<void> {
  const contents = await repository.read(recordings)
  makePrivateFolder(path.join(runFolder(folder), 'output'))
  for (const [at, { name }] of recordings.entries())
    fs.writeFileSync(path.join(runFolder(folder), name), contents[at] ?? '', { mode: PRIVATE_FILE })
}
