import { EscapeFilter } from './escape-filter.ts'
import { styleText } from 'node:util'
import { formatDuration } from '../../../src/plan/cell-options.ts'
import { lookOf } from '../../../src/report/looks.ts'
import { printable } from '../../../src/report/printable.ts'
import type { WatchedProcess } from '../../../src/run/protocol/watch.ts'
import type { RunStanding, Standing, StepStatus } from '../../../src/run/state/state.ts'
import { omissionNotice } from '../../store/recording.ts'

const MAX_HELD_CHARACTERS = 1024 * 1024
/** A reader that is this far behind misses output, rather than have it fill the memory or hold up the cell. */
const MAX_UNREAD_BYTES = 32 * 1024 * 1024

type Style = Parameters<typeof styleText>[0]

/** Each status has a shape and a word of its own, so that colour is never the only sign. */
const BADGES: Record<StepStatus, [string, Style]> = {
  passed: ['✔', 'green'],
  attested: ['✎', 'cyan'],
  overridden: ['▲', 'yellow'],
  collected: ['◉', 'blue'],
  ended: ['⚑', 'blue'],
  dropped: ['⊘', 'yellow'],
  skipped: ['↷', 'dim'],
  failed: ['✘', 'red'],
  unknown: ['?', 'magenta'],
  waiting: ['◇', 'blue'],
  running: ['▶', 'blue'],
  locked: ['·', 'dim'],
}

export function indent(text: string, prefix: string): string {
  return prefix + text.replaceAll('\n', `\n${prefix}`)
}

/** Where the command talks to a person: stdout, or stderr when stdout is kept for JSON. */
export class Screen {
  readonly stream: NodeJS.WriteStream
  /** Whether Stepgate keeps to text without escape codes, even in its menus. */
  readonly isPlain: boolean
  /** How many lines of our own have been printed. */
  lines = 0
  readonly #filter?: EscapeFilter
  #isMidLine = false
  #held?: string
  #missed = 0

  constructor(json: boolean) {
    this.stream = json ? process.stderr : process.stdout
    this.isPlain = styleText('bold', 'a', { stream: this.stream }) === 'a'
    // In a terminal, a program such as an editor still has to move the cursor.
    if (this.isPlain) this.#filter = new EscapeFilter(this.stream.isTTY ? 'colours' : 'all')
  }

  get width(): number {
    return Math.min(this.stream.columns || 100, 100)
  }

  style(style: Style, text: string): string {
    return this.isPlain ? text : styleText(style, text, { validateStream: false })
  }

  badge(standing: Standing | RunStanding, padTo = 0, words: string = standing): string {
    const [shape, style] = BADGES[lookOf(standing)]
    return this.style(style, `${shape} ${words.padEnd(padTo)}`)
  }

  line(text = ''): void {
    this.#ownUpToMissed()
    this.stream.write(`${this.#isMidLine ? '\n' : ''}${text}\n`)
    this.lines++
    this.#isMidLine = false
  }

  warn(text: string): void {
    this.line(this.style('yellow', printable(`▲ ${text}`)))
  }

  /** Keeps the cells' output off the screen while a menu is on it. */
  async holding<T>(work: () => Promise<T>): Promise<T> {
    this.line()
    this.#held = ''
    try {
      return await work()
    } finally {
      const held = this.#held
      this.#held = undefined
      this.raw(held)
    }
  }

  /** Prints a cell's own output, whose escape codes are meant for the terminal. */
  raw(text: string): void {
    if (this.#held !== undefined) this.#held = (this.#held + text).slice(-MAX_HELD_CHARACTERS)
    if (!text || this.#held !== undefined) return
    if (this.stream.writableLength > MAX_UNREAD_BYTES) return void (this.#missed += text.length)
    this.#ownUpToMissed()
    this.#writeOutput(text)
  }

  #writeOutput(output: string): void {
    const text = this.#filter?.pass(output) ?? output
    this.stream.write(this.stream.isTTY ? text : text.replaceAll('\r\n', '\n'))
    if (text) this.#isMidLine = !text.endsWith('\n')
  }

  #ownUpToMissed(): void {
    if (this.#missed) this.#writeOutput(omissionNotice(this.#missed))
    this.#missed = 0
  }
}

export function formatSeconds(seconds: number): string {
  return formatDuration(Math.max(1, Math.round(seconds)) * 1000)
}

export function describeProcess({ pid, depth, command, elapsedSeconds, cpuSeconds }: WatchedProcess): string {
  const times = `up ${formatSeconds(elapsedSeconds).padEnd(8)} cpu ${`${cpuSeconds.toFixed(1)}s`.padEnd(7)}`
  return `${String(pid).padStart(7)}  ${times} ${'  '.repeat(depth)}${command}`
}
