import type { RunRecord } from '../../src/report/json.ts'
import { recordOf } from '../../src/report/record.ts'
import type { RunEvent } from '../../src/run/state/events.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { readJournal } from '../store/journal.ts'
import { readRecording, readTries } from '../store/recording.ts'
import { runNamed } from '../store/run-names.ts'
import { loadRun } from '../store/runs.ts'
import { summariseStoredRuns } from '../store/summaries.ts'
import type * as Declared from './declared.d.ts'

/** This much output shows why a cell ended as it did, and still fits in a ticket. The recording has the rest. */
const OUTPUT_CHARACTERS = 32 * 1024

export const readRun: typeof Declared.readRun = (name) => {
  const id = runNamed(name)
  const state = loadRun(id)
  return recordIn(id, state, readJournal(id).events.slice(0, state.seen))
}

/** @param id The name of the folder, among the runs, that has the recordings. */
export function recordIn(id: string, state: RunState, events: RunEvent[]): RunRecord {
  return recordOf(state, events, (attempt) => ({
    output: readRecording(id, attempt.id, OUTPUT_CHARACTERS),
    firstAndLastTry: attempt.result?.tries === 1 ? undefined : readTries(id, attempt.id, OUTPUT_CHARACTERS),
  }))
}

/** The caller gets a copy, since the summaries are kept for the next call. */
export const listRuns: typeof Declared.listRuns = () => structuredClone(summariseStoredRuns())
