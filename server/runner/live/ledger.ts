import { type EventBody, JOURNAL_VERSION, type RunEvent } from '../../../src/run/state/events.ts'
import { apply } from '../../../src/run/fold/fold.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import type { RunnerMessage } from '../../../src/run/protocol/messages.ts'
import { JournalFailure, journalPath, JournalWriter, readJournal } from '../../store/journal.ts'

/** Whoever follows a run. Neither call may block: a slow viewer must not stall a cell. */
export interface Viewer {
  message(message: RunnerMessage): void
  output(attempt: number, text: string): void
}

/** The run as its owner holds it. An event goes to the disk, then into the state, then to the viewers. */
export class Ledger implements Viewer {
  readonly state: RunState
  readonly events: RunEvent[]
  readonly viewers = new Set<Viewer>()
  /** This gets every message too, but unlike a viewer it does not keep the runner alive. */
  listener?: Pick<Viewer, 'message'>
  /** Whether the run has secrets that this runner has not been given. */
  lacksSecrets = (): boolean => false
  readonly #journal: JournalWriter
  #failure?: JournalFailure

  constructor(id: string) {
    const { state, events, length } = readJournal(id)
    this.state = state
    this.events = events
    this.#journal = new JournalWriter(journalPath(id), events.length, length)
  }

  record(body: EventBody): void {
    if (this.#failure) throw this.#failure
    if (this.state.version < JOURNAL_VERSION && body.type !== 'version-raised')
      this.record({ type: 'version-raised', version: JOURNAL_VERSION })
    const hasWords = body.type === 'noted' || ('by' in body && 'reason' in body && body.reason)
    const event: RunEvent = { ...body, at: Date.now(), ...(hasWords && this.lacksSecrets() && { lackedSecrets: true }) }
    try {
      // A start is on disk before its process exists. Other events are flushed by the next start, or when the run rests.
      this.#journal.append(event, event.type === 'cell-started' || event.type === 'aside-started')
    } catch (error) {
      if (error instanceof JournalFailure) this.#failure = error
      throw error
    }
    apply(this.state, event)
    this.events.push(event)
    this.message({ type: 'events', events: [event] })
  }

  /** Records an event that is only informative. If that fails, the run stops at the next event that matters. */
  note(body: EventBody): void {
    try {
      this.record(body)
    } catch (error) {
      if (!(error instanceof JournalFailure)) throw error
    }
  }

  flush(): void {
    this.#journal.flush()
  }

  message(message: RunnerMessage): void {
    for (const viewer of this.viewers) viewer.message(message)
    this.listener?.message(message)
  }

  output(attempt: number, text: string): void {
    for (const viewer of this.viewers) viewer.output(attempt, text)
  }

  close(): void {
    this.#journal.close()
  }
}
