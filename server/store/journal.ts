// A run's journal: one JSON event a line, numbered, and only ever appended to.
import fs from 'node:fs'
import path from 'node:path'
import { JOURNAL_VERSION, type EventOf, type RunEvent } from '../../src/run/state/events.ts'
import { apply, startState } from '../../src/run/fold/fold.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { errorMessage } from '../../src/plan/wording.ts'
import { Refusal } from '../system/refusal.ts'
import { PRIVATE_FILE, runFolder } from './home.ts'

export interface JournalContents {
  events: RunEvent[]
  state: RunState
  /** Bytes up to the end of the last whole line. */
  length: number
}

/** An event could not be put on disk, so what it announced must not happen. */
export class JournalFailure extends Error {}

export const JOURNAL_NAME = 'journal.jsonl'

export function journalPath(id: string): string {
  return path.join(runFolder(id), JOURNAL_NAME)
}

/** A last line with no newline was torn by a crash before anything acted on it, and is passed over. */
export function readJournal(id: string): JournalContents {
  const file = journalPath(id)
  const bytes = fs.readFileSync(file)
  const length = bytes.lastIndexOf('\n') + 1
  const events: RunEvent[] = []
  let state: RunState | undefined
  try {
    for (const line of bytes.toString('utf8', 0, length).split('\n').slice(0, -1)) {
      const { n, ...event } = JSON.parse(line) as RunEvent & { n: number }
      if (n !== events.length + 1) throw new Error(`it is numbered ${n}`)
      if ('version' in event) requireKnown(id, event.version)
      if (state) apply(state, event)
      else state = begin(event)
      events.push(event)
    }
    if (!state) throw new Error('it is empty')
  } catch (error) {
    if (error instanceof Refusal) throw error
    throw new Refusal(
      `The journal ${file} is damaged at line ${events.length + 1} (${errorMessage(error)}). It has been left as it is.`,
    )
  }
  return { events, state, length }
}

/** A run's first event, without the cost of folding the rest. */
export function readCreated(id: string): EventOf<'created'> {
  const bytes = fs.readFileSync(journalPath(id))
  return JSON.parse(bytes.toString('utf8', 0, bytes.indexOf('\n'))) as EventOf<'created'>
}

function begin(event: RunEvent): RunState {
  if (event.type !== 'created') throw new Error('it does not begin a run')
  return startState(event)
}

function requireKnown(id: string, version: number): void {
  if (version <= JOURNAL_VERSION) return
  throw new Refusal(`Run ${id} was stored by a newer Stepgate (journal version ${version}). Upgrade to open it.`)
}

/** Appends to a journal. Only the run's owner may do so. */
export class JournalWriter {
  readonly #fd: number
  #count: number
  #length: number

  constructor(file: string, count = 0, length = 0) {
    this.#fd = fs.openSync(file, 'a', PRIVATE_FILE)
    this.#count = count
    this.#length = length
    if (fs.fstatSync(this.#fd).size > length) fs.ftruncateSync(this.#fd, length)
  }

  /** With `durable`, this event and all before it will survive a power cut by the time this returns. */
  append(event: RunEvent, durable: boolean): void {
    const line = Buffer.from(`${JSON.stringify({ n: this.#count + 1, ...event })}\n`)
    try {
      fs.writeFileSync(this.#fd, line)
      if (durable) fs.fdatasyncSync(this.#fd)
    } catch (error) {
      this.#takeBack()
      throw new JournalFailure(`The journal cannot be written (${errorMessage(error)}), so the run has stopped.`)
    }
    this.#count++
    this.#length += line.length
  }

  flush(): void {
    fs.fdatasyncSync(this.#fd)
  }

  close(): void {
    fs.closeSync(this.#fd)
  }

  #takeBack(): void {
    try {
      fs.ftruncateSync(this.#fd, this.#length)
    } catch {
      // Nothing more is appended after a failure, so what is left reads as a torn line.
    }
  }
}
