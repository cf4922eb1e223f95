import { spawn as spawnInTerminal, type IPty } from 'node-pty'
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { compact } from '../../src/shell/script.ts'
import { FAR, JOIN, LOAD, OPEN } from '../../src/shell/ssh/script.ts'
import { unquote } from '../cells/execution/declarations.ts'
import { withoutNotes } from '../cells/terminal/marker.ts'
import type { Size } from '../cells/terminal/terminal.ts'
import type { Place } from './config.ts'
import keeping from './keeping.bash'

/** The host cannot see every change to what a login would get, so this bounds how long one can go unnoticed. */
const MAX_AGE_MS = 60_000
/** No host restarts within this time. After it, the host has to answer before it is sent a cell. */
const TRUSTED_IDLE_MS = 1000
/** A job that keeps a stream open also keeps the first session from ending by itself. */
const CLOSING_MS = 2000
/** It is ASCII, so its length is the same in any locale. */
const SCRIPT = FAR + compact(keeping)
const READY = /^ready;(\/[A-Za-z0-9/-]+);([\d ]*)$/

export type Stream = 'stdout' | 'stderr' | 'terminal'

/** The cell that has the sessions. */
export interface Listener {
  onText(text: string, stream: Stream): void
  /** Is given the words of each mark that `far.bash` writes. */
  onMark(words: string, stream: Stream): void
  onSecret(secret: string, name: string): void
  onInputState(answers: string): void
  /** Is called when nothing more can come on a stream. */
  onClose(stream: Stream): void
}

interface Setup {
  host: string
  options: string[]
  place: Place
  size: Size
  /** Stands for the variables that ssh's `SendEnv` gives to these sessions. */
  sentEnv: string
}

/**
 * The two sessions in which `far.bash` runs one cell after another. The first carries orders and judged output, and the
 * second has the terminal.
 */
export class Sessions {
  /** Resolves once they no longer count against the host's limit. */
  readonly ended: Promise<unknown>
  /** The groups that the account had when they opened. */
  groups = ''
  /** Whether an earlier cell has had them. */
  isReused = false
  listener?: Listener
  readonly #setup: Setup
  /** A random text for the marks in the output, so that no cell can print one by chance. */
  readonly #nonce = new BigUint64Array(new Uint8Array(randomBytes(16)).buffer).join('')
  readonly #first: ChildProcessWithoutNullStreams
  readonly #end = Promise.withResolvers<undefined>()
  readonly #openedAt = Date.now()
  readonly #expiry = setTimeout(() => this.#retire(), MAX_AGE_MS).unref()
  #second?: IPty
  #size: Size
  #answer = Promise.withResolvers<boolean>()
  #idleSince?: number
  #idleMs = 0
  /** The marks that are still to come before an order may be sent. */
  readonly #awaited = new Set(['stderr ready', 'stdout joined'])
  #isRetired = false
  #isClosed = false

  constructor(setup: Setup) {
    const { host, options, place, size } = (this.#setup = setup)
    this.#size = size
    this.ended = this.#end.promise
    // This ssh has no terminal to ask in, so it may not log in by itself where the shared connection refuses it.
    const args = ['-T', ...options, '-o', 'ProxyCommand=false', '--', host, OPEN]
    const first = (this.#first = spawn('ssh', args, { ...place, detached: true }))
    for (const stream of ['stdout', 'stderr'] as const) {
      first[stream].setEncoding('utf8').on('data', this.#readerOf(stream))
      first[stream].on('error', () => undefined).on('close', () => this.#onClose(stream))
    }
    first.stdin.on('error', () => undefined)
    first.on('error', () => this.destroy()).on('close', () => this.#end.resolve(undefined))
    this.send(
      `${LOAD.replaceAll('SIZE', String(SCRIPT.length))} && eval "$sg_script"\n${SCRIPT}\nsg_open ${this.#nonce} keep`,
    )
  }

  /** Claims idle sessions for a cell. It closes them if they do not suit it. */
  take(sentEnv: string): boolean {
    if (this.#idleSince === undefined || this.#isClosed) return false
    // The wall clock is used, since it also counts the time in which this machine was suspended.
    this.#idleMs = Math.abs(Date.now() - this.#idleSince)
    this.#idleSince = undefined
    this.isReused = true
    if (sentEnv !== this.#setup.sentEnv || Date.now() - this.#openedAt > MAX_AGE_MS) this.#close()
    return !this.#isClosed
  }

  /** Whether they have run a cell so lately that the host need not be asked. */
  get isReady(): boolean {
    return this.isReused && this.#idleMs <= TRUSTED_IDLE_MS
  }

  /** Waits for the host to say that it is there to take an order. */
  ready(): Promise<boolean> {
    if (this.isReused) {
      this.#answer = Promise.withResolvers()
      this.send('PING')
    }
    return this.#answer.promise
  }

  /** Ends a cell's claim on them. */
  release(isFit: boolean): void {
    this.listener = undefined
    if (isFit && !this.#isRetired) this.#idleSince = Date.now()
    else this.#close()
  }

  send(line: string): void {
    this.#first.stdin.write(`${line}\n`)
  }

  get tty(): string | undefined {
    return (this.#second as (IPty & { ptsName: string }) | undefined)?.ptsName
  }

  type(keys: string): void {
    this.#second?.write(keys)
  }

  resize(size: Size): void {
    this.#size = size
    try {
      this.#second?.resize(size.cols, size.rows)
    } catch {
      // The terminal has just gone, which `onExit` deals with.
    }
  }

  destroy(): void {
    this.#close()
    this.#first.kill()
    this.#first.stdout.destroy()
    this.#first.stderr.destroy()
    this.#end.resolve(undefined)
  }

  /** Closing the terminal hangs up on what a cell has left. */
  #close(): void {
    if (this.#isClosed) return
    this.#isClosed = this.#isRetired = true
    clearTimeout(this.#expiry)
    this.#answer.resolve(false)
    this.#first.stdin.end()
    ;(this.#second as (IPty & { destroy(): void }) | undefined)?.destroy()
    setTimeout(() => this.destroy(), CLOSING_MS).unref()
  }

  #retire(): void {
    this.#isRetired = true
    if (this.#idleSince !== undefined) this.#close()
  }

  #onClose(stream: Stream): void {
    this.#retire()
    // Either stream may still bring the reason why the host could not be reached.
    if (this.#first.stdout.closed && this.#first.stderr.closed) this.#answer.resolve(false)
    this.listener?.onClose(stream)
  }

  #readerOf(stream: Stream): (text: string) => void {
    let followsMark = false
    const onText = (chunk: string): void => {
      // In a pipe, a newline belongs to each mark.
      const text = followsMark && stream !== 'terminal' ? chunk.slice(1) : chunk
      followsMark = false
      if (!text) return
      if (this.listener) this.listener.onText(text, stream)
      // Whatever writes between two cells might write during the next one too.
      else this.#retire()
    }
    const onMark = (words: string): void => {
      followsMark = true
      this.#onMark(words, stream)
    }
    const onSecret = (note: string): void => {
      const [name = ''] = note.split('=')
      this.listener?.onSecret(unquote(note.slice(name.length + 1)).toString(), name)
    }
    const mark = (kind: number): string => `\x1b]${kind};${this.#nonce};`
    const readMarks = withoutNotes(mark(7771), onMark, onText)
    const readAnswers = withoutNotes(mark(7774), (answers) => this.listener?.onInputState(answers), readMarks)
    return withoutNotes(mark(7772), onSecret, readAnswers)
  }

  #onMark(words: string, stream: Stream): void {
    const [, door, groups = ''] = READY.exec(words) ?? []
    if (door) return this.#join(door, groups)
    if (words === 'alive') return this.#answer.resolve(true)
    if (this.#awaited.delete(`${stream} ${words}`)) {
      if (!this.#awaited.size) this.#answer.resolve(true)
      return
    }
    if (words === 'stale' || words === 'gone' || !this.listener) {
      this.#retire()
      this.#answer.resolve(false)
    }
    this.listener?.onMark(words, stream)
  }

  #join(door: string, groups: string): void {
    if (this.#isClosed || this.#second) return
    const { host, options, place } = this.#setup
    const args = ['-tt', ...options, '-o', 'LogLevel=ERROR', '--', host, `${JOIN} ${this.#nonce} ${door}`]
    this.groups = groups
    try {
      this.#second = spawnInTerminal('ssh', args, { ...place, ...this.#size, name: 'xterm-256color' })
    } catch (error) {
      this.listener?.onText(`${String(error)}\r\n`, 'terminal')
      return this.#close()
    }
    this.#second.onData(this.#readerOf('terminal'))
    this.#second.onExit(() => {
      this.#second = undefined
      if (!this.#isClosed) this.send('GONE')
      this.#onClose('terminal')
    })
  }
}
