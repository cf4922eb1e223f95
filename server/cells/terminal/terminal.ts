import { spawn, type IPty } from 'node-pty'
import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import type net from 'node:net'
import path from 'node:path'
import { type Confinement, UNCONFINED } from '../../confinement/confinement.ts'
import { findBash } from '../../system/find-bash.ts'
import { MarkerReader } from './marker.ts'
import type { FifoReader } from './fifo-reader.ts'
import { makeFifos, readRecords, writeFifo } from './fifo.ts'
import { Pipes } from './pipes.ts'
import { startPolling } from './polling.ts'
import supervisor from './supervisor.bash'

export interface Size {
  cols: number
  rows: number
}

/** What a cell's process said on its own channel, by tag. */
export type Reports = Map<string, Buffer>

/** The process that is waiting to become the next cell. */
export interface Spare {
  pid: number
  group: number
}

/** `login` is what a host shows before the cell begins, such as a banner. */
export type Channel = 'terminal' | 'stdout' | 'stderr' | 'login'

export interface Listener {
  onText(text: string, channel: Channel): void
  /** The cell waits until this has returned, so it cannot print the secret first. */
  onSecret(secret: string, name: string): void
}

/** A late Ctrl-C can end one spare before it is ready; more in a row means that it cannot start at all. */
const MAX_FAILED_STARTS = 3
/**
 * Bash writes its variables a line at a time, and waking for each line costs more than a quick cell does. So reports
 * wait in their FIFO until the cell ends, or for this long, in case that they fill it.
 */
const UNREAD_REPORTS_MS = 15

/** A pseudo-terminal with a supervisor in it, which runs one cell at a time in a process started ahead of need. */
export class Terminal {
  readonly folder: string
  readonly pipes: Pipes
  /** Processes that are ours rather than a cell's, beside the supervisor and the spare. */
  readonly watchdogs = new Set<number>()
  readonly #pty: IPty
  readonly #orders: net.Socket
  readonly #reporting: net.Socket
  readonly #readers: FifoReader[]
  readonly #channels: net.Socket[]
  #changed = Promise.withResolvers<undefined>()
  #listener?: Listener
  #reports: Reports = new Map()
  #spare?: Spare
  #failedStarts = 0
  #counts = { exits: 0, markers: 0 }
  #stray = ''
  #isClosed = false
  #wasTypedIn = false
  #hasRun = false

  constructor(
    folder: string,
    spare: string[],
    env: NodeJS.ProcessEnv,
    size: Size,
    confinement: Confinement = UNCONFINED,
  ) {
    this.folder = folder
    this.pipes = new Pipes(folder)
    const file = (name: string): string => path.join(folder, name)
    makeFifos(['orders', 'reports', 'lifeline', 'secrets', 'receipts'].map(file))
    this.#orders = writeFifo(file('orders'))
    const reports = readRecords(file('reports'), (tag, body) => this.#takeReport(tag, body))
    this.#reporting = reports.socket
    const receipts = writeFifo(file('receipts'))
    const secrets = readRecords(file('secrets'), (name, body) => {
      this.#listener?.onSecret(body.toString(), name)
      receipts.write('\n')
    })
    this.#readers = [reports, secrets]
    this.#channels = [this.#orders, reports.socket, secrets.socket, receipts, writeFifo(file('lifeline'))]

    // The marker has only digits, because some terminal modes change the case of letters.
    const marker = `\x1b]7770;${new BigUint64Array(new Uint8Array(randomBytes(16)).buffer).join('')}\x07`
    this.#orders.write(`${marker}\n`)
    const reader = new MarkerReader(
      marker,
      (text) => this.show(text),
      () => this.#count('markers'),
    )
    const [program, ...args] = confinement.wrap([
      findBash(),
      '--noprofile',
      '--norc',
      '-c',
      supervisor,
      'stepgate',
      folder,
      ...spare,
    ])
    this.#pty = spawn(program, args, { ...size, name: 'xterm-256color', cwd: '/', env })
    this.#pty.onData((text) => reader.write(text))
    this.#pty.onExit(() => this.close())
  }

  get session(): { leader: number; tty: string } {
    return { leader: this.#pty.pid, tty: (this.#pty as IPty & { ptsName: string }).ptsName }
  }

  get isClosed(): boolean {
    return this.#isClosed
  }

  async nextSpare(): Promise<Spare> {
    await this.#until(() => this.#spare !== undefined && this.#counts.markers >= this.#counts.exits)
    return this.#spare ?? this.nextSpare()
  }

  /** Whether typing may be waiting, unread, from an earlier cell. Asking clears it. */
  takeTyping(): boolean {
    const wasTypedIn = this.#wasTypedIn
    this.#wasTypedIn = false
    return wasTypedIn
  }

  /** Ends on the marker as well as the status, since the last output can come after a process has gone. */
  async run(pid: number, order: string, listener: Listener): Promise<Reports> {
    const turn = this.#counts.exits + 1
    const reports: Reports = (this.#reports = new Map())
    this.#listener = listener
    this.#hasRun = true
    this.#spare = undefined
    this.#orders.write(`${pid} ${Buffer.byteLength(order)}\n${order}`)
    this.#reporting.pause()
    const timer = setTimeout(() => this.#reporting.resume(), UNREAD_REPORTS_MS)
    await this.#until(() => this.#counts.markers >= turn).finally(() => clearTimeout(timer))
    this.#reporting.resume()
    await this.#until(() => this.#counts.exits >= turn)
    return reports
  }

  /** Ends the last cell's claim on the output, so that what comes later is dropped. */
  release(): void {
    this.#listener = undefined
  }

  show(text: string, channel: Channel = 'terminal'): void {
    if (this.#listener) this.#listener.onText(text, channel)
    // Only what precedes the first cell is kept, as it may say why there was none. It cannot hold a secret.
    else if (!this.#hasRun) this.#stray = (this.#stray + text).slice(-1000)
  }

  type(keys: string): void {
    this.#wasTypedIn = true
    if (!this.#isClosed) this.#pty.write(keys)
  }

  resize({ cols, rows }: Size): void {
    try {
      this.#pty.resize(cols, rows)
    } catch {
      // The terminal has just gone, which `onExit` deals with.
    }
  }

  close(): void {
    if (this.#isClosed) return
    this.#isClosed = true
    ;(this.#pty as IPty & { destroy(): void }).destroy()
    this.pipes.close()
    for (const channel of this.#channels) channel.destroy()
    removeFolder(this.folder)
    this.#wake()
  }

  #takeReport(tag: string, body: Buffer): void {
    if (tag === 'ready') {
      const [pid = 0, group = 0] = body.toString().split(' ').map(Number)
      this.#spare = { pid, group }
      this.#failedStarts = 0
      this.#reports = new Map()
      return this.#wake()
    }
    if (tag === 'watchdog') this.watchdogs.add(Number(body.toString()))
    if (!this.#reports.has('exit')) this.#reports.set(tag, body)
    if (tag !== 'exit') return
    this.#spare = undefined
    if (++this.#failedStarts > MAX_FAILED_STARTS) this.close()
    this.#count('exits')
  }

  #count(what: 'exits' | 'markers'): void {
    this.#counts[what]++
    this.#wake()
  }

  #wake(): void {
    this.#changed.resolve(undefined)
    this.#changed = Promise.withResolvers()
  }

  /** The FIFOs are polled only during this wait, so an idle terminal wakes nothing. */
  async #until(holds: () => boolean): Promise<void> {
    const stopPolling = startPolling(() => this.#readFifos())
    try {
      while (!holds()) {
        if (this.#isClosed) throw new TerminalLost(`The cell's terminal ended unexpectedly. ${this.#stray}`.trim())
        await this.#changed.promise
      }
    } finally {
      stopPolling()
    }
  }

  #readFifos(): boolean {
    return [...this.#readers, ...this.pipes.readers].map((reader) => reader.readNow()).includes(true)
  }
}

export class TerminalLost extends Error {}

/** The folder is moved aside first, since a spare that is just starting would create a file in it. */
function removeFolder(folder: string): void {
  try {
    fs.renameSync(folder, `${folder}.closed`)
    fs.rmSync(`${folder}.closed`, { recursive: true })
  } catch {
    // It holds only FIFOs and scripts, and the run's next runner clears it away.
  }
}
