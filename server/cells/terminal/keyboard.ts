import { stripVTControlCharacters } from 'node:util'
import type { InputState } from './input-state.ts'
import type { Channel } from './terminal.ts'
import { ECHO_WAIT_MS, TypedLine, type EchoScreens } from './typed-line.ts'

// eslint-disable-next-line no-control-regex
const LINE_END = /[\r\n\x04]/
/** The keys that a terminal or `read` may take for a correction, or drop. */
const EDITING = /[\p{Cc}\\]/u
/** Output ends like a prompt with a question, or with an open line that is not one of progress, such as `Waiting... `. */
const PROMPT = /(?:\?\s*|[:>] *|[^.…\s] +)$/
/** The prompts of sudo, doas and ssh, which hand a password to nothing that could write it down. */
const LOGIN_PROMPT =
  /(?:^|\n)(?:\[sudo\b.*|doas \(.*|\S+@\S+'s password|\(\S+@\S+\) Password|Enter passphrase for key .*):[ *]*$/
const PROMPT_CHARACTERS = 200
/** A program that takes the whole screen, such as an editor, does not echo its commands. */
const WHOLE_SCREEN = ['\x1b[?1049h', '\x1b[?1049l'] as const
/** Ctrl-C and Ctrl-\, which the terminal turns into signals. */
export const SIGNAL_KEYS = ['\x03', '\x1c']

/** The terminal of a running cell, here or on another host. */
export interface Input {
  type(keys: string): void
  /** The answer is undefined where a host gave none in time. */
  inputState(): Promise<InputState | undefined>
}

export interface HiddenAnswer {
  keys: string
  /** What a program reads of those keys, where that is certain. */
  reading?: string
}

export interface HiddenTyping {
  /** Is given each line that may be a password, and that its reader may keep. */
  onHiddenAnswer(answer: HiddenAnswer): void
  onSecret(secret: string): void
  /** Is given what was echoed while no prompt was known to wait for it, so that a hidden one may get it yet. */
  onTypedAhead(text: string): void
  /** Is given the keys of a line that may be hidden and was corrected, so that only the program knows what it reads. */
  onEditedLine(keys: string, isSurelyHidden: boolean): void
  /** Is called when such a line was echoed with corrections or among other output, where no mask can find it. */
  onBrokenEcho(): void
}

interface Listener extends HiddenTyping, EchoScreens {
  show(text: string, channel: Channel): void
}

type Kind = 'public' | 'hidden' | 'ahead'

/**
 * Passes a person's typing on to a cell, and the cell's output on to the screens. A line is public only if a prompt took
 * it with the echo on. Enter waits until that has been looked into, so a secret is known before the cell can print it.
 */
export class Keyboard {
  readonly #input: Input
  readonly #listener: Listener
  #line: TypedLine
  /** What has not been passed on yet. */
  #waiting = ''
  #isPassing = false
  #isClosed = false
  /** The output since an Enter, while it is not yet known whether a prompt has taken the line. */
  #afterEnter?: [text: string, channel: Channel][]
  #lastOutput = ''
  #hasWholeScreen = false
  #wake?: () => void

  constructor(input: Input, listener: Listener) {
    this.#input = input
    this.#listener = listener
    this.#line = new TypedLine(listener)
  }

  type(keys: string): void {
    if (this.#isClosed) return
    this.#waiting += keys
    if (this.#isPassing) this.#wake?.()
    else void this.#passOn()
  }

  hear(text: string, channel: Channel): void {
    if (text.includes('\x1b[?1049'))
      this.#hasWholeScreen = text.lastIndexOf(WHOLE_SCREEN[0]) > text.lastIndexOf(WHOLE_SCREEN[1])
    if (this.#afterEnter) this.#afterEnter.push([text, channel])
    else this.#show(channel === 'terminal' ? this.#line.hear(text) : text, channel)
    this.#wake?.()
  }

  /** A cell may read a number of keys and no Enter, as `read -s -n 6` does. */
  close(): void {
    const { isShort, isEchoed, isConcealed } = this.#line
    this.#isClosed = true
    this.#waiting = ''
    // A cell that ends so soon after an answer to its prompt has taken it.
    this.#endLine(this.#afterEnter || (isShort && !isConcealed) ? 'public' : isEchoed ? 'ahead' : 'hidden')
    this.#wake?.()
  }

  #show(text: string, channel: Channel): void {
    if (!text) return
    this.#line.interrupt()
    this.#lastOutput = (this.#lastOutput + text.slice(-PROMPT_CHARACTERS)).slice(-PROMPT_CHARACTERS)
    this.#listener.show(text, channel)
  }

  async #passOn(): Promise<void> {
    this.#isPassing = true
    while (this.#waiting) {
      const end = this.#waiting.search(LINE_END)
      const [keys, enter] = end < 0 ? [this.#waiting, ''] : [this.#waiting.slice(0, end), this.#waiting.charAt(end)]
      this.#waiting = this.#waiting.slice(keys.length + enter.length)
      if (enter) await this.#enter(keys, enter)
      else this.#press(keys)
    }
    this.#isPassing = false
  }

  #press(keys: string): void {
    if (!keys || this.#isClosed) return
    this.#line.press(keys, PROMPT.test(stripVTControlCharacters(this.#lastOutput)))
    this.#input.type(keys)
  }

  async #enter(lastKeys: string, enter: string): Promise<void> {
    const line = this.#line
    // The modes are read first, because a program that has had its last key may change them.
    let state = lastKeys || line.keys ? await this.#input.inputState() : undefined
    this.#press(lastKeys)
    if (state?.mode !== 'hidden' && !line.isShort && !line.isWhollyEchoed) {
      await this.#until(() => line.isWhollyEchoed, line.typedAt + ECHO_WAIT_MS)
      // In a paste, the program that was waiting a moment ago may have been waiting for the line before this one.
      if (state?.mode === 'shown') state = await this.#input.inputState()
    }
    if (this.#isClosed) return
    const kind = this.#kindOf(line, state)
    if (kind) this.#endLine(kind)
    else this.#afterEnter = []
    this.#input.type(enter)
    if (kind) return
    await this.#until(() => Boolean(this.#afterEnter?.length), performance.now() + ECHO_WAIT_MS)
    const after = await this.#input.inputState()
    this.#endLine(after && !after.hasUnread ? 'public' : 'ahead')
  }

  /** Undefined for a line that seems to answer a prompt, which it does only if something reads it at once. */
  #kindOf(line: TypedLine, state: InputState | undefined): Kind | undefined {
    if (state?.mode === 'hidden') return 'hidden'
    if (line.isShort) return 'public'
    if (state?.mode !== 'shown' && !line.isEchoed) return 'hidden'
    if (state?.hasUnread && state.mode === 'shown') return 'ahead'
    if (state?.mode === 'shown' ? state.isAwaited : this.#hasWholeScreen) return 'public'
    return state && line.followsPrompt && !line.isConcealed ? undefined : 'ahead'
  }

  #endLine(kind: Kind): void {
    const [line, afterEnter = []] = [this.#line, this.#afterEnter]
    this.#line = new TypedLine(this.#listener)
    this.#afterEnter = undefined
    line.settle(kind === 'public')
    if (kind !== 'public' && line.pieces.length) {
      for (const text of line.readings) this.#listener[kind === 'hidden' ? 'onSecret' : 'onTypedAhead'](text)
      if (!line.isShort && !LOGIN_PROMPT.test(stripVTControlCharacters(this.#lastOutput))) {
        // The keys of a program that takes the whole screen are mostly commands, and no corrections.
        const reading = line.reading ?? (this.#hasWholeScreen ? line.pieces.join('') : undefined)
        this.#listener.onHiddenAnswer({ keys: line.keys, reading })
      }
      const isEdited = EDITING.test(line.keys) && !this.#hasWholeScreen
      if (isEdited) this.#listener.onEditedLine(line.keys, kind === 'hidden')
      if (line.isConcealed && (isEdited || !line.isWhollyEchoed)) this.#listener.onBrokenEcho()
    }
    // A prompt is answered once.
    this.#lastOutput = ''
    for (const piece of afterEnter) this.#show(...piece)
  }

  /** The wait also ends with the cell, and at a key that interrupts it. */
  async #until(holds: () => boolean, deadline: number): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<undefined>()
    const timer = setTimeout(resolve, deadline - performance.now())
    this.#wake = () => {
      if (holds() || this.#isClosed || SIGNAL_KEYS.some((key) => this.#waiting.includes(key))) resolve(undefined)
    }
    this.#wake()
    await promise
    clearTimeout(timer)
    this.#wake = undefined
  }
}
