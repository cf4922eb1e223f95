// A run's journal: one JSON event a line, numbered, and only ever appended to.
import fs from 'node:fs'
import path from 'node:path'
import { JOURNAL_VERSION, type EventOf, type RunEvent } from '../../src/run/state/events.ts'
import { apply, startState } from '../../src/run/fold/fold.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { errorMessage } from '../../src/plan/wording.ts'
import { Refusal } from '../system/refusal.ts'
import { PRIVATE_FILE, runFolder } from './home.ts'
import { moveEvent } from './moves.ts'

export interface JournalContents {
  /** The events with the paths of whoever has the run now. */
  events: RunEvent[]
  /** The events as they are written. */
  stored: RunEvent[]
  state: RunState
  /** Bytes up to the end of the last whole line. */
  length: number
}

interface Origin {
  id: string
  /** Where the journal is, for messages. */
  place: string
  /** Throws for an event that does not have its shape. */
  check?: (event: RunEvent) => void
}

/** An event could not be put on disk, so what it announced must not happen. */
export class JournalFailure extends Error {}

export const JOURNAL_NAME = 'journal.jsonl'

export function journalPath(id: string): string {
  return path.join(runFolder(id), JOURNAL_NAME)
}

export function readJournal(id: string): JournalContents {
  return parseJournal(fs.readFileSync(journalPath(id)), { id, place: journalPath(id) })
}

/** A last line with no newline was torn by a crash before anything acted on it, and is passed over. @throws Refusal */
export function parseJournal(bytes: Buffer, { id, place, check }: Origin): JournalContents {
  const length = bytes.lastIndexOf('\n') + 1
  const stored: RunEvent[] = []
  let events: RunEvent[] = []
  let line = 1
  try {
    for (const text of bytes.toString('utf8', 0, length).split('\n').slice(0, -1)) {
      const { n, ...event } = JSON.parse(text) as RunEvent & { n: number }
      if (n !== line) throw new Error(`it is numbered ${n}`)
      if ('version' in event) requireKnown(id, event.version)
      check?.(event)
      if (event.type === 'taken' && event.moves.length) events = events.map((each) => moveEvent(each, event.moves))
      stored.push(event)
      events.push(event)
      line++
    }
    line = 1
    const state = begin(events[0])
    for (line = 2; line <= events.length; line++) apply(state, events[line - 1] as RunEvent)
    return { events, stored, state, length }
  } catch (error) {
    if (error instanceof Refusal) throw error
    throw new Refusal(
      `The journal ${place} is damaged at line ${line} (${errorMessage(error)}). It has been left as it is.`,
    )
  }
}

export function journalText(events: RunEvent[]): string {
  return events.map((event, at) => lineOf(event, at + 1)).join('')
}

function lineOf(event: RunEvent, n: number): string {
  return `${JSON.stringify({ n, ...event })}\n`
}

/** A run's first event, without the cost of folding the rest. */
export function readCreated(id: string): EventOf<'created'> {
  const bytes = fs.readFileSync(journalPath(id))
  return JSON.parse(bytes.toString('utf8', 0, bytes.indexOf('\n'))) as EventOf<'created'>
}

function begin(event: RunEvent | undefined): RunState {
  if (!event) throw new Error('it is empty')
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
    const line = Buffer.from(lineOf(event, this.#count + 1))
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
