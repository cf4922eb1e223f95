import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { stripVTControlCharacters } from 'node:util'
import type { Terminal } from './terminal.ts'

/** How long an echo may take to come back from another host. Enter waits for it, so a secret is known before it is read. */
const ECHO_WAIT_MS = 1000
/** In a program that reads key by key, so few keys are an answer or a command, such as `q`, and not a password. */
const SHORTEST_KEYED_SECRET = 4
const HEARD_CHARACTERS = 64 * 1024
const LINE_ENDS = ['\r', '\n', '\x04']
/** The keys that a terminal or `read` may take for a correction, or drop. */
const EDITING = /[\p{Cc}\\]/u
/** A program that takes the whole screen, such as an editor, does not echo its commands. */
const WHOLE_SCREEN = ['\x1b[?1049h', '\x1b[?1049l'] as const
/** Ctrl-C and Ctrl-\, which the terminal turns into signals. */
export const SIGNAL_KEYS = ['\x03', '\x1c']

export interface HiddenTyping {
  onSecret(secret: string): void
  /** Is given the keys of a hidden line that was corrected, so that only the program knows what it reads. */
  onEditedLine?(keys: string): void
}

/** Passes a person's typing on to a cell, and reports each line that the terminal did not show as a secret. */
export class Keyboard {
  readonly #terminal: Pick<Terminal, 'type' | 'session'>
  readonly #listener: HiddenTyping
  /** What has not been passed on yet. It begins with an Enter that is waiting for its line's echo. */
  #waiting = ''
  #line = ''
  /** What the terminal has shown since the line began. */
  #heard = ''
  #typedAt = 0
  #hasWholeScreen = false
  #timer?: NodeJS.Timeout

  constructor(terminal: Pick<Terminal, 'type' | 'session'>, listener: HiddenTyping) {
    this.#terminal = terminal
    this.#listener = listener
  }

  type(keys: string): void {
    this.#waiting += keys
    if (!this.#timer) this.#passOn()
    else if (SIGNAL_KEYS.some((key) => keys.includes(key))) this.#endLine(this.#looksHidden())
  }

  hear(text: string): void {
    if (text.includes('\x1b[?1049'))
      this.#hasWholeScreen = text.lastIndexOf(WHOLE_SCREEN[0]) > text.lastIndexOf(WHOLE_SCREEN[1])
    if (!this.#line) return
    this.#heard = (this.#heard + text).slice(-HEARD_CHARACTERS)
    if (this.#timer && !this.#looksHidden()) this.#endLine(false)
  }

  /** A cell may read a number of keys and no Enter, as `read -s -n 6` does. */
  close(): void {
    clearTimeout(this.#timer)
    if (this.#looksHidden()) this.#report()
    this.#waiting = this.#line = ''
  }

  /** The stretches of the line that were typed without a correction. */
  get #pieces(): string[] {
    // eslint-disable-next-line no-control-regex
    return this.#line.split(/\x1b(?:\[[\d;]*|O)?.?|\p{Cc}/u).filter(Boolean)
  }

  #report(): void {
    for (const piece of this.#pieces) this.#listener.onSecret(piece)
    if (EDITING.test(this.#line) && !this.#hasWholeScreen) this.#listener.onEditedLine?.(this.#line)
  }

  #passOn(): void {
    const end = this.#waiting.split('').findIndex((key) => LINE_ENDS.includes(key))
    const keys = end < 0 ? this.#waiting : this.#waiting.slice(0, end)
    this.#waiting = this.#waiting.slice(keys.length)
    if (keys) this.#typedAt = performance.now()
    this.#line += keys
    // The modes are read first, because a program that has had its last key may change them.
    const mode = end >= 0 && this.#pieces.length ? echoMode(this.#terminal.session.tty) : 'shown'
    if (keys) this.#terminal.type(keys)
    if (end < 0) return
    if (mode !== 'raw') return this.#endLine(mode === 'hidden')
    if (!this.#looksHidden()) return this.#endLine(false)
    this.#timer = setTimeout(() => this.#endLine(true), this.#typedAt + ECHO_WAIT_MS - performance.now())
  }

  #endLine(isHidden: boolean): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    if (isHidden) this.#report()
    this.#line = this.#heard = ''
    this.#terminal.type(this.#waiting.charAt(0))
    this.#waiting = this.#waiting.slice(1)
    if (this.#waiting) this.#passOn()
  }

  #looksHidden(): boolean {
    const pieces = this.#pieces
    // After a correction, a line editor draws the line in its own way, so only the echo of the first piece is certain.
    const isShown = stripVTControlCharacters(this.#heard).includes(pieces[0] ?? '')
    return pieces.join('').trim().length >= SHORTEST_KEYED_SECRET && !isShown
  }
}

/** In `raw` mode the program does its own echoing, if any, as ssh and line editors do. Node has no call for this. */
function echoMode(tty: string): 'shown' | 'hidden' | 'raw' {
  let fd: number | undefined
  try {
    fd = fs.openSync(tty, fs.constants.O_RDONLY | fs.constants.O_NOCTTY)
    const env = { PATH: `${process.env.PATH}:/usr/bin:/bin` }
    const modes = spawnSync('stty', ['-a'], { stdio: [fd, 'pipe', 'ignore'], env, encoding: 'utf8' }).stdout.split(
      /\s+/,
    )
    return modes.includes('echo') ? 'shown' : modes.includes('icanon') ? 'hidden' : 'raw'
  } catch {
    // Watching for the echo works whatever the modes are.
    return 'raw'
  } finally {
    if (fd !== undefined) fs.closeSync(fd)
  }
}
