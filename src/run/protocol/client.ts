// The one client of the runner's protocol. The page and the terminal each add only a way to carry its messages.

import type { ShellDifference } from '../../plan/shell.ts'
import type { RunEvent } from '../state/events.ts'
import { apply, fold } from '../fold/fold.ts'
import type { RunState } from '../state/state.ts'
import type { Watch } from './watch.ts'
import type { ClientMessage, Polling, Request, RunnerMessage } from './messages.ts'

/** The runner cannot go on, or has gone. */
export class RunnerLost extends Error {}

export interface Observer {
  /** This is called with the run as it stands, each time that a connection begins. */
  found?(state: RunState): void
  /** This is called for each later event. */
  event?(event: RunEvent, state: RunState): void
  /** This is called after each message has been handled. */
  message?(message: RunnerMessage, state: RunState): void
}

/** Folds the same events as the runner, and decides nothing. */
export abstract class RunnerClient {
  state: RunState | undefined
  events: RunEvent[] = []
  isBusy = false
  /** Whether the runner last came to rest because it was told to stop. */
  wasHeld = false
  /** Why it came to rest before the last of the rollbacks that it was asked for. */
  obstacle: string | undefined
  /** The secret inputs that the runner has not been given. */
  lostInputs: string[] = []
  shellDifferences: ShellDifference[] = []
  /** `polling` and `watches` are keyed by attempt, and cover only the cells that are running. */
  readonly polling = new Map<number, Polling>()
  readonly watches = new Map<number, Watch>()
  /** The withheld output that this client has been sent, by attempt. */
  readonly revealed = new Map<number, string | undefined>()
  readonly #asked = new Set<number | undefined>()
  readonly #observer: Observer
  readonly #replies = new Map<number, string | undefined>()
  #requests = 0
  #hasGreeted = false
  #lost: string | undefined
  #changed = Promise.withResolvers<undefined>()

  constructor(observer: Observer) {
    this.#observer = observer
  }

  abstract send(message: ClientMessage): void

  /** Whether `state` and `isBusy` are up to date. */
  get isLive(): boolean {
    return this.#hasGreeted && this.#lost === undefined
  }

  get isAtRest(): boolean {
    return !this.isBusy && !this.state?.running.size
  }

  /** Resolves to the runner's refusal, if it refuses. A request is never sent twice. @throws RunnerLost */
  async request(request: Request): Promise<string | undefined> {
    const id = ++this.#requests
    if (!this.isLive) await this.until(() => this.isLive)
    this.send({ type: 'request', id, request })
    await this.until(() => this.#replies.has(id))
    return this.#replies.get(id)
  }

  /** Waits until nothing runs. @throws RunnerLost */
  rested(): Promise<void> {
    return this.until(() => this.isAtRest)
  }

  /** Stops every cell, and does not wait for the reply. */
  stop(): void {
    this.send({ type: 'request', id: 0, request: { type: 'stop' } })
  }

  /** Asks to see output that is held back or withheld: an attempt's, or all from now on. Nothing of it is recorded. */
  reveal(attempt?: number): void {
    this.#asked.add(attempt)
    this.send({ type: 'reveal', attempt })
  }

  /** Without an attempt, whether this client has asked for the whole run. */
  reveals(attempt?: number): boolean {
    return this.#asked.has(attempt) || this.#asked.has(undefined)
  }

  /** @throws RunnerLost */
  async until(holds: () => boolean): Promise<void> {
    while (!holds()) {
      if (this.#lost !== undefined) throw new RunnerLost(this.#lost)
      await this.#changed.promise
    }
  }

  protected receive(message: RunnerMessage): void {
    if (message.type === 'events') this.#fold(message.events)
    else if (message.type === 'polling') this.polling.set(message.polling.attempt, message.polling)
    else if (message.type === 'watch') this.watches.set(message.watch.attempt, message.watch)
    else if (message.type === 'revealed') this.revealed.set(message.attempt, message.text)
    else if (message.type === 'shell') this.shellDifferences = message.differences
    else if (message.type === 'lost-inputs') this.lostInputs = message.names
    else if (message.type === 'reply') this.#replies.set(message.id, message.refusal)
    else if (message.type === 'fatal') this.lose(message.message)
    else {
      Object.assign(this, { isBusy: message.busy, wasHeld: message.held ?? false, obstacle: message.obstacle })
      this.#hasGreeted = true
    }
    if (this.state) this.#observer.message?.(message, this.state)
    this.#wakeWaiters()
  }

  protected lose(why: string): void {
    this.#lost ??= why
    // Without a connection, a cell's output does not arrive, and the cell must not be shown as silent.
    this.watches.clear()
    this.#wakeWaiters()
  }

  #wakeWaiters(): void {
    this.#changed.resolve(undefined)
    this.#changed = Promise.withResolvers()
  }

  #fold(events: RunEvent[]): void {
    // Each connection begins with the whole journal.
    if (!this.state || events[0]?.type === 'created') {
      this.events = events
      this.state = fold(events)
      this.#hasGreeted = false
      this.#lost = undefined
      this.polling.clear()
      // A runner remembers what a connection has asked for, and this is a new one.
      for (const attempt of this.#asked) if (!this.revealed.has(attempt ?? 0)) this.reveal(attempt)
      return this.#observer.found?.(this.state)
    }
    for (const event of events) {
      apply(this.state, event)
      this.events.push(event)
      if (event.type === 'cell-ended') for (const live of [this.polling, this.watches]) live.delete(event.attempt)
      this.#observer.event?.(event, this.state)
    }
  }
}
