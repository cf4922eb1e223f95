import { recordOf, type RunRecord } from '../../src/report/record.ts'
import { readJournal } from './journal.ts'
import { readRecording } from './recording.ts'
import { loadRun } from './runs.ts'

/** Enough to see why a cell ended as it did, and still small enough for a ticket. The asciicast has the rest. */
const OUTPUT_CHARACTERS = 32 * 1024

/** Everything that is known of a stored run. */
export function readRecord(id: string): RunRecord {
  const state = loadRun(id)
  const events = readJournal(id).events.slice(0, state.seen)
  return recordOf(state, events, (attempt) => readRecording(id, attempt, OUTPUT_CHARACTERS))
}
