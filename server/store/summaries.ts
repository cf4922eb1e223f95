// Keeps the summaries of finished runs in one file, so that a list of runs need not read every journal.
import fs from 'node:fs'
import path from 'node:path'
import { crc32 } from 'node:zlib'
import manifest from '../../package.json' with { type: 'json' }
import { errorMessage } from '../../src/plan/wording.ts'
import type { RunSummary } from '../../src/report/json.ts'
import { summarise } from '../../src/report/summary.ts'
import { isFinished } from '../../src/run/progress/status.ts'
import { PRIVATE_FILE, runsFolder, stateHome } from './home.ts'
import { JOURNAL_NAME } from './journal.ts'
import { loadRun, storedRunIds } from './runs.ts'

export interface StoredRuns {
  /** They are sorted, newest first. */
  runs: RunSummary[]
  damaged: { id: string; message: string }[]
}

/** A summary counts only while its journal has this size and time of change, which any change to it alters. */
interface KeptSummary {
  size: number
  ctimeMs: number
  summary: RunSummary
}

/** Raise this when a summary gains a field, so that those of an earlier build of the same release are made anew. */
const FORMAT = 4

/** The key is the run's id. */
type Kept = Map<string, KeptSummary>

/** A server is asked at each key of a search, so it holds what it last read. */
let remembered: Kept | undefined

function cachePath(): string {
  return path.join(stateHome(), 'summaries.cache')
}

/** Another release may summarise differently, and a file that is damaged must not be believed. */
function headingOf(json: Uint8Array): string {
  return `${manifest.version} ${FORMAT} ${crc32(json)}\n`
}

export function readCache<Entry>(file: string): Map<string, Entry> {
  try {
    const bytes = fs.readFileSync(file)
    const start = bytes.indexOf('\n') + 1
    const json = bytes.subarray(start)
    const isWhole = bytes.toString('utf8', 0, start) === headingOf(json)
    return new Map(isWhole ? (JSON.parse(json.toString()) as [string, Entry][]) : [])
  } catch {
    // The journals have everything that it had.
    return new Map()
  }
}

export function writeCache(file: string, kept: Map<string, unknown>): void {
  const json = Buffer.from(JSON.stringify([...kept]))
  try {
    // A reader that meets a half-written file finds that its checksum is wrong.
    fs.writeFileSync(file, Buffer.concat([Buffer.from(headingOf(json)), json]), { mode: PRIVATE_FILE })
  } catch {
    // A state folder that is full or read-only can still be listed.
  }
}

export function summariseStoredRuns(): StoredRuns {
  const [known, folder] = [remembered ?? readCache<KeptSummary>(cachePath()), runsFolder()]
  const kept: Kept = new Map()
  const { runs, damaged }: StoredRuns = { runs: [], damaged: [] }
  let hasNews = false
  for (const id of storedRunIds()) {
    try {
      // These are taken first, so that an event that comes during the reading outdates them.
      const { size = NaN, ctimeMs = NaN } =
        fs.statSync(`${folder}/${id}/${JOURNAL_NAME}`, { throwIfNoEntry: false }) ?? {}
      let found = known.get(id)
      if (found?.size === size && found.ctimeMs === ctimeMs) kept.set(id, found)
      else {
        const state = loadRun(id)
        found = { size, ctimeMs, summary: summarise(state) }
        if (isFinished(state)) kept.set(id, found)
        hasNews ||= isFinished(state)
      }
      runs.push(found.summary)
    } catch (error) {
      damaged.push({ id, message: errorMessage(error) })
    }
  }
  if (hasNews || kept.size < known.size) writeCache(cachePath(), kept)
  remembered = kept
  return { runs: newestFirst(runs), damaged }
}

export function newestFirst(runs: RunSummary[]): RunSummary[] {
  return runs.sort((a, b) => (a.started < b.started ? 1 : a.started > b.started ? -1 : 0))
}
