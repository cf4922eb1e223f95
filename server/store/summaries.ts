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

/** Each summary is under the stamp that its journal had. A journal that has changed in any way has another. */
type Kept = Record<string, RunSummary>

/** A server is asked at each key of a search, so it holds what it last read. The stamps still decide what counts. */
let remembered: Kept | undefined

function cachePath(): string {
  return path.join(stateHome(), 'summaries.cache')
}

/** Another release may summarise differently, and a file that is damaged must not be believed. */
function headingOf(json: Uint8Array): string {
  return `${manifest.version} ${crc32(json)}\n`
}

function readKept(): Kept {
  try {
    const bytes = fs.readFileSync(cachePath())
    const start = bytes.indexOf('\n') + 1
    const json = bytes.subarray(start)
    return bytes.toString('utf8', 0, start) === headingOf(json) ? (JSON.parse(json.toString()) as Kept) : {}
  } catch {
    // The journals have everything that it had.
    return {}
  }
}

function writeKept(kept: Kept): void {
  const json = Buffer.from(JSON.stringify(kept))
  try {
    // A reader that meets a half-written file finds that its checksum is wrong.
    fs.writeFileSync(cachePath(), Buffer.concat([Buffer.from(headingOf(json)), json]), { mode: PRIVATE_FILE })
  } catch {
    // A state folder that is full or read-only can still be listed.
  }
}

export function summariseStoredRuns(): StoredRuns {
  const [known, folder] = [remembered ?? readKept(), runsFolder()]
  const kept: Kept = {}
  const { runs, damaged }: StoredRuns = { runs: [], damaged: [] }
  let hasNews = false
  for (const id of storedRunIds()) {
    try {
      // The stamp is taken first, so that an event that comes during the reading outdates it.
      const stat = fs.statSync(`${folder}/${id}/${JOURNAL_NAME}`, { throwIfNoEntry: false })
      const stamp = `${id} ${stat?.size} ${stat?.ctimeMs}`
      let summary = known[stamp]
      if (summary) kept[stamp] = summary
      else {
        const state = loadRun(id)
        summary = summarise(state)
        if (isFinished(state)) kept[stamp] = summary
        hasNews ||= isFinished(state)
      }
      runs.push(summary)
    } catch (error) {
      damaged.push({ id, message: errorMessage(error) })
    }
  }
  if (hasNews || Object.keys(kept).length < Object.keys(known).length) writeKept(kept)
  remembered = kept
  return { runs: runs.sort((a, b) => (a.started < b.started ? 1 : a.started > b.started ? -1 : 0)), damaged }
}
