import { stripVTControlCharacters } from 'node:util'
import { isTooShortToMask, MASK } from '../../../src/secrets/masker.ts'

/** How long an echo may take to come back from another host. */
export const ECHO_WAIT_MS = 1000
const HEARD_CHARACTERS = 64 * 1024
/** The marks around a paste, and the keys that interrupt a program. */
// eslint-disable-next-line no-control-regex
const NO_CORRECTION = /\x1b\[20[01]~|[\x03\x1c]/g
const LEFT_OUT = '\r\n[stepgate: output that was mixed with typing is left out]\r\n'

export interface EchoScreens {
  /** Shows text at once to the person who types, and to nobody else. */
  showTypist(text: string): void
  /** Gives the recording and the other viewers that text, or what stands in its place. */
  showOthers(text: string): void
}

/** The stretches that were typed without a correction. */
function piecesOf(keys: string): string[] {
  // eslint-disable-next-line no-control-regex
  return keys.split(/\x1b(?:\[[\d;]*|O)?.?|\p{Cc}/u).filter(Boolean)
}

/** What is left of the keys where Backspace takes back one of them, and Ctrl-U all. */
function corrected(keys: string): string {
  const left: string[] = []
  for (const key of keys.slice(keys.lastIndexOf('\x15') + 1)) {
    if (key === '\x7f' || key === '\b') left.pop()
    else left.push(key)
  }
  return left.join('')
}

/** One line as it is typed. What may be its echo is kept from the record until it is known whether the line is a secret. */
export class TypedLine {
  keys = ''
  /** Whether a prompt was the last output when the typing began, or went on after other output. */
  followsPrompt = false
  /** Whether some of the echo has been left out of the record. */
  isConcealed = false
  typedAt = 0
  readonly #screens: EchoScreens
  /** What the terminal has shown since the line began. */
  #heard = ''
  /** The characters that have been typed and have not come back. */
  #unheard = ''
  /** What only the typist has seen, and the keys whose echo it may hold. With `isMixed`, it has other output too. */
  #kept?: { text: string; keys: string; isMixed: boolean }
  /** How many keys had been typed when the cell last printed something of its own. */
  #keysBeforeOutput = 0
  #timer?: NodeJS.Timeout

  constructor(screens: EchoScreens) {
    this.#screens = screens
  }

  get pieces(): string[] {
    return piecesOf(this.keys)
  }

  /** What a program may read of the line. One such as `sudo` drops what was typed before its prompt. */
  get readings(): string[] {
    const afterOutput = this.keys.slice(this.#keysBeforeOutput)
    const others = [afterOutput, corrected(afterOutput), corrected(this.keys)].flatMap(piecesOf)
    // `read` drops a backslash, unless it has `-r`.
    others.push(...others.map((piece) => piece.replace(/\\(.)/g, '$1')))
    return [...new Set([...this.pieces, ...others.filter((piece) => !isTooShortToMask(piece))])]
  }

  /** The line as a program gets it. Programs differ in what they make of any correction but Backspace and Ctrl-U. */
  get reading(): string | undefined {
    const text = corrected(this.keys.replace(NO_CORRECTION, ''))
    return /\p{Cc}/u.test(text) ? undefined : text
  }

  /** So few keys are an answer or a command, such as `q`, and not a password. */
  get isShort(): boolean {
    return isTooShortToMask(this.pieces.join(''))
  }

  /** After a correction, a line editor draws the line in its own way, so only the echo of the first piece is certain. */
  get isEchoed(): boolean {
    return stripVTControlCharacters(this.#heard).includes(this.pieces[0] ?? '')
  }

  get isWhollyEchoed(): boolean {
    const heard = stripVTControlCharacters(this.#heard)
    return this.pieces.every((piece) => heard.includes(piece))
  }

  press(keys: string, isAtPrompt: boolean): void {
    const characters = piecesOf(keys).join('')
    if (!this.#isEchoDue) this.#unheard = ''
    this.keys += keys
    this.typedAt = performance.now()
    if (!this.pieces.length) return
    if (!this.#kept) this.followsPrompt = isAtPrompt
    this.#kept ??= { text: '', keys: '', isMixed: false }
    this.#kept.keys += keys
    this.#unheard += characters
    clearTimeout(this.#timer)
    // A key such as `y` may have been a whole answer, and the output that followed it must not wait for an Enter.
    this.#timer = setTimeout(() => this.#kept?.isMixed && this.isShort && this.interrupt(), ECHO_WAIT_MS).unref()
  }

  /** Takes what may be echo from the start of the terminal's output, and returns the rest. */
  hear(text: string): string {
    if (this.keys) this.#heard = (this.#heard + text).slice(-HEARD_CHARACTERS)
    const kept = this.#kept
    if (!kept) return text
    const isOnlyKeys = this.#hasOnlyKeys(text)
    if (!isOnlyKeys && /\p{L}/u.test(text)) this.#keysBeforeOutput = this.keys.length
    let echo = text
    if (!kept.isMixed && this.#unheard && text.startsWith(this.#unheard)) {
      if (!isOnlyKeys) echo = this.#unheard
      this.#unheard = ''
    } else if (isOnlyKeys) {
      if (this.#unheard.startsWith(text)) this.#unheard = this.#unheard.slice(text.length)
    } else if (this.#isEchoDue && (this.#unheard || this.followsPrompt) && kept.text.length < HEARD_CHARACTERS * 64) {
      kept.isMixed = true
    } else return text
    kept.text += echo
    this.#screens.showTypist(echo)
    return text.slice(echo.length)
  }

  /** Other output has come before the line's end. It cannot wait for that, so the echo so far is dealt with now. */
  interrupt(): void {
    const keys = this.#isEchoDue ? this.#unheard : ''
    this.settle(this.isShort && (this.followsPrompt || this.#kept?.isMixed === true))
    if (keys) this.#kept = { text: '', keys, isMixed: false }
  }

  settle(isPublic: boolean): void {
    const kept = this.#kept
    this.#kept = undefined
    if (!kept?.text) return
    const shown = isPublic ? kept.text : kept.isMixed ? withoutEcho(kept.text, piecesOf(kept.keys)) : MASK
    this.isConcealed ||= shown !== kept.text
    this.#screens.showOthers(shown)
  }

  get #isEchoDue(): boolean {
    return performance.now() < this.typedAt + ECHO_WAIT_MS
  }

  /** A terminal shows a control key as `^W`, and rubs a character out with a space. */
  #hasOnlyKeys(text: string): boolean {
    const visible = stripVTControlCharacters(text).replace(/\^[@-_?]|[\b\x07 ]/g, '') // eslint-disable-line no-control-regex
    return [...visible].every((sign) => this.keys.includes(sign))
  }
}

/** The echo cannot be picked out of other output unless it came in one piece, so all of that output goes. */
function withoutEcho(text: string, pieces: string[]): string {
  const typed = pieces.join('')
  if (!isTooShortToMask(typed) && text.includes(typed)) return text.replaceAll(typed, MASK)
  let at = 0
  const mayHaveEcho = [...typed].slice(0, 4).every((sign) => (at = text.indexOf(sign, at) + 1) > 0)
  return mayHaveEcho ? LEFT_OUT : text
}
