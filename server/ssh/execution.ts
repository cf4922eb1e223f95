import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { cleanOutput } from '../../src/expect/output/text.ts'
import type { ProcessOutcome, Running, Task } from '../cells/execution/execution.ts'
import { environmentOf } from '../cells/shell/snapshot.ts'
import { inputStateOf, parseInputState, type InputState } from '../cells/terminal/input-state.ts'
import { SIGNAL_KEYS } from '../cells/terminal/keyboard.ts'
import type { Size } from '../cells/terminal/terminal.ts'
import type { ProcessRow } from '../processes/table.ts'
import type { Place } from './config.ts'
import type { Connection } from './connection.ts'
import type { Connections } from './connections.ts'
import { Exchange } from './exchange.ts'
import { orderOf } from './order.ts'
import type { Sessions } from './sessions.ts'

/** After SIGKILL, how long the host has to say that nothing is left. */
const KILL_WAIT_MS = 4000
/** How long the host has to say how its terminal stands. */
const ANSWER_WAIT_MS = 2000

/** One process of one cell on another host, from the login to its last byte. */
export class RemoteExecution implements Running {
  readonly outcome: Promise<ProcessOutcome>
  readonly #task: Task
  readonly #place: Place
  readonly #size: () => Size
  readonly #stopped = Promise.withResolvers<undefined>()
  readonly #hurry = new AbortController()
  #connection?: Connection
  #sessions?: Sessions
  /** This is set while the host has the order. */
  #exchange?: Exchange
  #wasTypedIn = false
  #wasInterrupted = false
  #isStopping = false

  constructor(host: string, connections: Connections, env: NodeJS.ProcessEnv, size: () => Size, task: Task) {
    const { snapshot } = (this.#task = task)
    this.#size = size
    this.#place = { env: environmentOf(env, snapshot), cwd: fs.existsSync(snapshot.cwd) ? snapshot.cwd : '/' }
    this.outcome = this.#run(host, connections, true).finally(() => this.#hurry.abort('ended'))
  }

  type(keys: string): void {
    this.#wasTypedIn ||= this.#sessions !== undefined
    ;(this.#sessions ?? this.#connection)?.type(keys)
    if (!SIGNAL_KEYS.some((key) => keys.includes(key))) return
    this.#wasInterrupted = true
    // Before the order is sent, there may be no process that the key could reach.
    if (!this.#exchange) this.#stopped.resolve(undefined)
  }

  /** The local terminal only relays keys, so the host is asked about its own. */
  async inputState(): Promise<InputState | undefined> {
    const exchange = this.#exchange
    const tty = this.#sessions?.tty ?? this.#connection?.tty
    if (!exchange) return tty ? inputStateOf(tty) : undefined
    if (this.#isStopping) return undefined
    const { promise, resolve } = Promise.withResolvers<InputState | undefined>()
    exchange.onInputState = (answers) => resolve(parseInputState(answers))
    this.#wasTypedIn = true
    this.#sessions?.send('ASK')
    return Promise.race([promise, sleep(ANSWER_WAIT_MS, undefined, { ref: false })])
  }

  /** Asked a second time, it kills at once. */
  stop(graceMs: number): void {
    if (this.#isStopping) return this.#hurry.abort()
    this.#isStopping = this.#wasInterrupted = true
    this.#stopped.resolve(undefined)
    if (this.#exchange) void this.#escalate(this.#exchange, graceMs)
  }

  hangUp(): void {
    // The sessions of a cell that left a job have been closed already, which has hung up on it.
  }

  /** The local processes are only ssh's, and their idleness says nothing about the remote cell. */
  processes(): ProcessRow[] {
    return []
  }

  async #escalate(exchange: Exchange, graceMs: number): Promise<void> {
    for (const [signal, waitMs] of [
      ['INT', graceMs],
      ['TERM', graceMs / 2],
      ['KILL', KILL_WAIT_MS],
    ] as const) {
      if (!this.#exchange) return
      this.#sessions?.send(signal)
      if (signal === 'KILL') await sleep(waitMs, undefined, { ref: false })
      else await sleep(waitMs, undefined, { signal: this.#hurry.signal }).catch(() => undefined)
    }
    exchange.giveUp()
  }

  /** A login that other cells have used may be dead, stale or full, so a cell that it could not take gets one of its own. */
  async #run(host: string, connections: Connections, mayShare: boolean): Promise<ProcessOutcome> {
    const show = (text: string): void => this.#task.show(text, 'login')
    const connection = (this.#connection = connections.join(host, this.#place, show, mayShare))
    let outcome: ProcessOutcome | undefined
    let isOpen: boolean | undefined
    try {
      // Where all is ready nothing is awaited, so that the order leaves before the next cell of a batch is journalled.
      isOpen = connection.state === 'open' || (await Promise.race([connection.opened, this.#stopped.promise]))
      outcome = isOpen ? await this.#runOn(connection) : unreached(host, connection.said)
    } finally {
      connections.leave(connection, show, outcome !== undefined && !outcome.broken)
    }
    const mayRetry = mayShare && isOpen && connection.uses > 1 && !this.#wasInterrupted
    return mayRetry && outcome.broken?.kind === 'unreached' ? this.#run(host, connections, false) : outcome
  }

  /** The order is sent again only where the host has said that it ran none of it. */
  async #runOn(connection: Connection): Promise<ProcessOutcome> {
    const { host } = connection
    const sessions = connection.takeSessions(this.#place) ?? (await connection.openSessions(this.#place, this.#size()))
    if (!sessions) return unreached(host, '')
    const exchange = (sessions.listener = new Exchange(this.#task))
    this.#sessions = sessions
    let outcome: ProcessOutcome | undefined
    try {
      const isReady = sessions.isReady || (await Promise.race([sessions.ready(), this.#stopped.promise]))
      if (isReady && !this.#wasInterrupted && connection.hasGroups(sessions.groups))
        outcome = await this.#send(host, sessions, exchange)
    } finally {
      this.#sessions = this.#exchange = undefined
      // Keys that this cell did not read would answer the next one's prompt.
      const isDisturbed = this.#wasTypedIn || this.#wasInterrupted
      sessions.release(outcome?.changes !== undefined && !isDisturbed && !exchange.hasLeftJob)
    }
    const isUnsent = !outcome || exchange.isDeclined
    if (isUnsent && sessions.isReused && !this.#wasInterrupted) return this.#runOn(connection)
    return outcome ?? unreached(host, exchange.said)
  }

  async #send(host: string, sessions: Sessions, exchange: Exchange): Promise<ProcessOutcome> {
    const order = orderOf(this.#task)
    this.#task.onStart()
    this.#exchange = exchange
    exchange.begin()
    sessions.send(order)
    await exchange.over
    if (exchange.hasLeftJob) fs.appendFileSync(this.#task.jobsFile, 'lost\n')
    const outcome = exchange.outcome(host)
    if (!outcome.broken) return outcome
    // Giving up on a silent host must not read as the host's going down.
    const kind = this.#isStopping ? 'unconfirmed' : outcome.broken.kind
    return { ...outcome, broken: { kind, host, said: lastWords(exchange.said) } }
  }
}

function unreached(host: string, said: string): ProcessOutcome {
  return { status: 255, broken: { kind: 'unreached', host, said: lastWords(said) }, survivors: [] }
}

/** Finds ssh's reason for failing. With a jump host, it is on the line before the last. */
function lastWords(text: string): string {
  return cleanOutput(text)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
    .slice(-3)
    .join(' ')
}
