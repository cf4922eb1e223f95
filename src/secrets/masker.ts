import { advance, buildAutomaton, Openings, type Position } from './automaton.ts'
import { formsOf, plainFormsOf } from './forms.ts'
import { partsOf } from './parts.ts'
import { PairStream } from './printed-pairs.ts'
import { UrlStream } from './printed-urls.ts'
import { COLOUR, HARMLESS_START, MASK } from './stream-text.ts'

export { MASK }

/** Each form of a secret takes some hundred bytes of memory a character, so a longer one is looked for only as it is. */
const LONGEST_ENCODED = 64 * 1024
/** Each new secret has the search built again. Further passwords that are only printed are masked in their URLs alone. */
const MOST_PRINTED = 100

/** Somebody may type a single key at a hidden prompt, and masking it would hide that letter everywhere. */
export function isTooShortToMask(typed: string): boolean {
  return typed.trim().length <= HARMLESS_START
}

const [LF, CR] = [10, 13]
const isLineEnd = (code: number): boolean => code === LF || code === CR

/** Holds all the secrets that a run has learnt so far. */
export class Masker {
  /** The forms of each secret, and of each part of one. */
  readonly #forms = new Map<string, string[]>()
  /** The parts that are masked only for standing in a secret, and that may yet turn out to be public. */
  readonly #mereParts = new Set<string>()
  /** Those of them that are masked only for having stood in a URL in some text. */
  readonly #printed = new Set<string>()
  readonly #suspects = new Set<string>()
  readonly #disclosed = new Set<string>()
  /** Typed secrets that are too short to mask. A variable that holds just one of them is still not stored. */
  readonly #short = new Set<string>()
  readonly #isSpelt: (text: string) => boolean
  #version = 0
  #search?: { root: Position; openings: Openings }

  /** @param isSpelt Says whether the runbook spells out this part of a secret, which is then not masked. */
  constructor(isSpelt: (text: string) => boolean = () => false) {
    this.#isSpelt = isSpelt
  }

  /** This grows with each secret that is learnt. */
  get version(): number {
    return this.#version
  }

  get isEmpty(): boolean {
    return !this.#forms.size
  }

  /** This is a new object whenever the secrets have changed. */
  get search(): { root: Position; openings: Openings } {
    if (this.#search) return this.#search
    const needles = new Set([...this.#forms.values()].flat())
    return (this.#search = { root: buildAutomaton(needles), openings: new Openings(needles, [LF, CR]) })
  }

  learn(secret: string): void {
    this.#printed.delete(secret)
    const isKnown = !this.#mereParts.delete(secret) && !this.#suspects.delete(secret) && this.#forms.has(secret)
    if (isKnown || !secret.trim()) return
    const isLarge = secret.length > LONGEST_ENCODED
    this.#version++
    this.#add(secret, isLarge)
    for (const { text, isCredential } of partsOf(secret)) {
      if (this.#isSpelt(text)) continue
      if (isCredential) this.learn(text)
      else if (!this.#forms.has(text) && !this.#isDisclosed(text)) {
        this.#mereParts.add(text)
        this.#add(text, isLarge)
      }
    }
  }

  /** Learns a password that stands in a URL in some text. */
  learnPrinted(password: string, user: string): 'public' | 'known' | 'unknown' {
    if (this.#forms.has(password)) return 'known'
    if (this.isPublic(password)) return 'public'
    if ([...this.#forms.values()].some((forms) => forms.includes(password))) return 'known'
    // A user's name is printed everywhere, so it is masked only where it stands for the password.
    if (password === user || this.#printed.size >= MOST_PRINTED) return 'unknown'
    this.#version++
    for (const text of [password, ...partsOf(`://:${password}@`).map((part) => part.text)]) {
      if (this.#forms.has(text) || this.isPublic(text)) continue
      this.#mereParts.add(text)
      this.#printed.add(text)
      this.#add(text, false)
    }
    return 'known'
  }

  /** Whether this is a secret, or a form of one, for some other reason than that it has been printed in a URL. */
  knows(text: string): boolean {
    return !this.#printed.has(text) && this.mask(text) === MASK
  }

  /** Takes a value for public, so that a name in it, such as a cluster's, is not masked for standing in a secret too. */
  disclose(value: string): void {
    this.#disclosed.add(value)
    for (const part of this.#mereParts) {
      if (!value.includes(part)) continue
      this.#mereParts.delete(part)
      this.#printed.delete(part)
      this.#forms.delete(part)
      this.#search = undefined
    }
  }

  #add(text: string, isLarge: boolean): void {
    const forms = isLarge ? plainFormsOf(text) : formsOf(text)
    this.#forms.set(
      text,
      forms.map((form) => form.replace(COLOUR, '') || form),
    )
    this.#search = undefined
  }

  learnTyped(secret: string): void {
    if (!isTooShortToMask(secret)) this.learn(secret)
    else if (secret.trim()) this.#short.add(secret.trim())
  }

  /** Masks text that may be a secret. `learn` settles that it is one, and `clear` that it is not. */
  suspect(text: string): void {
    if (isTooShortToMask(text) || this.#forms.has(text)) return
    this.#suspects.add(text)
    this.#add(text, text.length > LONGEST_ENCODED)
  }

  clear(text: string): void {
    if (!this.#suspects.delete(text)) return
    this.#forms.delete(text)
    this.#search = undefined
  }

  /** Whether the runbook or a plain value spells this text out. */
  isPublic(text: string): boolean {
    return this.#isSpelt(text) || this.#isDisclosed(text)
  }

  #isDisclosed(text: string): boolean {
    return [...this.#disclosed].some((value) => value.includes(text))
  }

  mayBeStored(text: string): boolean {
    return !this.#short.has(text) && !this.isIn(text)
  }

  mask(text: string): string {
    const stream = new MaskedStream(this)
    return stream.write(text) + stream.end()
  }

  isIn(text: string): boolean {
    return this.mask(text) !== text
  }
}

/** Masks one stream, wherever its chunks are cut: the secrets that are known, and the password of any URL or pair in it. */
export class MaskedStream {
  readonly #urls: UrlStream
  readonly #known: KnownStream
  /** This comes last, since it would otherwise cut a known secret that has a blank in it. */
  readonly #pairs: PairStream

  constructor(masker: Masker) {
    this.#urls = new UrlStream((password, user) => masker.learnPrinted(password, user))
    this.#pairs = new PairStream((value) => masker.isPublic(value))
    this.#known = new KnownStream(masker)
  }

  get isHolding(): boolean {
    return this.#urls.isHolding || this.#known.isHolding || this.#pairs.isHolding
  }

  /** Returns what is safe to show now. */
  write(chunk: string): string {
    return this.#pairs.write(this.#known.write(this.#urls.write(chunk)))
  }

  /** After a silence, releases held text that may end a prompt or a line. If the secret goes on, the rest is masked. */
  relax(): string {
    return this.#pairs.write(this.#known.write(this.#urls.relax()) + this.#known.relax()) + this.#pairs.relax()
  }

  /** Releases the text that is still held, with any whole secret in it masked. */
  end(): string {
    return this.#pairs.write(this.#known.write(this.#urls.end()) + this.#known.end()) + this.#pairs.end()
  }
}

/** Masks the known secrets in a stream. Line ends and colour codes inside a match are passed over. */
class KnownStream {
  readonly #masker: Masker
  /** The end of the text so far, as long as it may be the start of a secret. */
  #tail = ''
  /** How many characters of the tail have already been returned, or covered by a mask. */
  #given = 0
  #endsInMask = false

  constructor(masker: Masker) {
    this.#masker = masker
  }

  get isHolding(): boolean {
    return this.#given < this.#tail.length
  }

  write(chunk: string): string {
    if (!chunk || (this.#masker.isEmpty && !this.#tail)) return chunk
    const text = this.#tail + chunk
    // Each colour code becomes line ends of the same length, so that a place in one text is that place in the other.
    const searched = text.includes('\x1b') ? text.replace(COLOUR, (code) => '\n'.repeat(code.length)) : text
    const { root, openings } = this.#masker.search
    let position = root
    let shown = ''
    const spans: [number, number][] = []
    for (let index = 0; index < text.length; index++) {
      if (position === root) index = openings.next(searched, index)
      const code = searched.charCodeAt(index)
      if (isLineEnd(code)) continue
      position = advance(position, code)
      if (!position.found || index < this.#given) continue
      let start = startOfLast(searched, index + 1, position.found)
      while (start <= (spans.at(-1)?.[1] ?? -1)) start = Math.min(start, spans.pop()?.[0] ?? start)
      spans.push([start, index + 1])
    }
    const open = startOfLast(searched, text.length, position.depth)
    for (const [start, end] of spans) {
      // A match that may yet turn out to lie inside a longer one has to wait for it.
      if (start > open && start > this.#given) break
      shown += this.#give(text, start) + (this.#endsInMask ? '' : MASK)
      this.#given = end
      this.#endsInMask = true
    }
    shown += this.#give(text, open)
    this.#tail = text.slice(open)
    this.#given -= open
    return shown
  }

  relax(): string {
    const tail = this.#tail.replace(COLOUR, '')
    return tail.length <= HARMLESS_START || isLineEnd(tail.charCodeAt(tail.length - 1)) ? this.end() : ''
  }

  end(): string {
    const held = this.#tail.slice(this.#given)
    if (!held) return ''
    // No secret holds a NUL, so writing one settles the matches that were waiting for a longer one.
    const stream = new KnownStream(this.#masker)
    stream.#tail = this.#tail
    stream.#given = this.#given
    stream.#endsInMask = this.#endsInMask
    const rest = stream.write('\0').slice(0, -1)
    this.#given = this.#tail.length
    this.#endsInMask = rest.endsWith(MASK)
    return rest
  }

  #give(text: string, end: number): string {
    if (end <= this.#given) return ''
    const piece = text.slice(this.#given, end)
    this.#given = end
    this.#endsInMask = false
    return piece
  }
}

/** Where the last `count` characters before `end` start, line ends not counted. */
function startOfLast(text: string, end: number, count: number): number {
  let start = end
  for (let left = count; left > 0 && start > 0;) if (!isLineEnd(text.charCodeAt(--start))) left--
  return start
}
