// Masks the value in a pair such as `DB_PASSWORD=…` or `password: …` by its form. Nothing is learnt from it, since it may be a mere name.
import { isPairValue, pairPattern, SHORTEST_UNDECLARED } from './names.ts'
import { fill, FILLER, HARMLESS_START, MASK, plain } from './stream-text.ts'

const LONGEST_VALUE = 8192
const PAIR = pairPattern(FILLER)
/** Enough of a text's end to hold a key with colour codes in it. The key may be on the line before its value. */
const KEY_ROOM = 512

export class PairStream {
  readonly #isPublic: (value: string) => boolean
  /** The end of the text so far, as long as it may be the start of a pair. */
  #tail = ''
  /** How many characters of the tail have already been returned, or covered by a mask. */
  #given = 0
  /** Whether the last thing returned is a mask, for a value that may go on. */
  #endsInMask = false

  constructor(isPublic: (value: string) => boolean) {
    this.#isPublic = isPublic
  }

  get isHolding(): boolean {
    return this.#given < this.#tail.length
  }

  write(chunk: string): string {
    return this.#give(this.#tail + chunk, ({ length }) => length > LONGEST_VALUE)
  }

  /** After a silence, releases held text that may end a prompt. If a value goes on, the rest of it is masked. */
  relax(): string {
    return this.#give(this.#tail, ({ length }) => length <= HARMLESS_START || length >= SHORTEST_UNDECLARED)
  }

  end(): string {
    return this.#give(this.#tail, () => true)
  }

  /** `isSettled` says whether a value at the end of the text is to be taken as it stands. */
  #give(text: string, isSettled: (value: string) => boolean): string {
    let [shown, end, open] = ['', text.length, text.length]
    for (const match of /[=:]/.test(text) ? fill(text).matchAll(PAIR) : []) {
      const filled = match.groups?.value ?? ''
      const [value, stop] = [plain(filled), match.index + match[0].length]
      const start = stop - filled.length
      if (stop === text.length) open = Math.max(match.index, stop - 2 * LONGEST_VALUE)
      if (stop <= this.#given) continue
      if (this.#endsInMask && start < this.#given) this.#given = stop
      else if (stop === text.length && !isSettled(value)) end = Math.max(start, this.#given)
      else if (isPairValue(value) && !this.#isPublic(value)) {
        shown += text.slice(this.#given, start) + MASK
        this.#given = stop
        this.#endsInMask = true
      }
      this.#endsInMask &&= stop === text.length && this.#given === stop
    }
    if (end > this.#given) {
      shown += text.slice(this.#given, end)
      this.#given = end
      this.#endsInMask = false
    }
    const kept = Math.max(open - KEY_ROOM, text.lastIndexOf('\n', text.lastIndexOf('\n') - 1) + 1)
    this.#tail = text.slice(kept)
    this.#given -= kept
    return shown
  }
}
