// Finds the passwords of URLs in a stream by their form, before any variable has been seen to hold them.
import { AFTER_PASSWORD, isPassword, PASSWORD_SIGN, USER_SIGN, WITH_SLASH } from './names.ts'
import { fill, HARMLESS_START, MASK, plain } from './stream-text.ts'

const OPENING = String.raw`:\0*(?:\\\0*)?/\0*(?:\\\0*)?/(${USER_SIGN}{0,2048})`
const WHOLE = new RegExp(`${OPENING}:(${PASSWORD_SIGN}{1,8192}|${WITH_SLASH})(${AFTER_PASSWORD})`, 'g')
/** Matches the end of a text that may go on to a URL's password, or is in one. */
const UNFINISHED = new RegExp(
  String.raw`(?::[\0\\]*(?:/[\0\\]*)?|${OPENING}(?::(${PASSWORD_SIGN}{0,8192}|${WITH_SLASH}))?)$`,
)
const LONGEST_UNFINISHED = 2048 + 8192
/** A port, with the dots or the prompt that may follow it. */
const PORT = /(?:^|:)\d{1,5}\W*$/
/** A host has followed the password, and a prompt may have ended. */
const PROMPT = /@[^@]+[:?>\])]$/

/** Lets a password through only once it has been reported, so that whatever masks the stream next knows it. */
export class UrlStream {
  readonly #take: (password: string, user: string) => 'public' | 'known' | 'unknown'
  /** The end of the text so far, as long as it may be the start of a URL with a password. */
  #tail = ''
  /** How many characters of the tail have already been returned. */
  #given = 0

  /** @param take Is given each password. One that is still unknown to the next stage is masked here. */
  constructor(take: (password: string, user: string) => 'public' | 'known' | 'unknown') {
    this.#take = take
  }

  get isHolding(): boolean {
    return this.#given < this.#tail.length
  }

  write(chunk: string): string {
    const text = this.#tail + chunk
    const from = Math.max(text.lastIndexOf('\n'), text.length - LONGEST_UNFINISHED, 0)
    const unfinished = UNFINISHED.exec(fill(text.slice(from)))
    const open = unfinished ? from + unfinished.index : text.length
    const shown = this.#give(text, text.length - (unfinished?.[2]?.length ?? 0))
    this.#tail = text.slice(open)
    this.#given -= open
    return shown
  }

  /** After a silence, releases held text that may end a prompt. If a password goes on, the rest of it is masked. */
  relax(): string {
    const held = plain(UNFINISHED.exec(fill(this.#tail))?.[2] ?? '')
    return held.length <= HARMLESS_START || PORT.test(held) || PROMPT.test(held) ? this.end() : ''
  }

  end(): string {
    return this.#give(this.#tail, this.#tail.length)
  }

  #give(text: string, end: number): string {
    let shown = ''
    const mayHaveUrl = end > this.#given && text.includes('@') && text.includes('/')
    for (const match of mayHaveUrl ? fill(text.slice(0, end)).matchAll(WHOLE) : []) {
      const [whole, user = '', password = '', after = ''] = match
      const stop = match.index + whole.length - after.length
      if (stop <= this.#given || !isPassword(plain(password), after)) continue
      const start = stop - password.length
      const kind = this.#take(plain(password), plain(user))
      // The next stage cannot find a password whose start has passed it already.
      if (kind === 'public' || (kind === 'known' && start >= this.#given)) continue
      shown += text.slice(this.#given, start) + MASK
      this.#given = stop
    }
    shown += text.slice(this.#given, end)
    this.#given = Math.max(this.#given, end)
    return shown
  }
}
