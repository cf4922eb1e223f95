// Follows shell code a line at a time, far enough to know how each piece is quoted and whether a command goes on.
// A parser would not do: what is read here has placeholders and sample output in it, and is not yet shell.

/** `document` is a here-document. `inert` text takes no value: a comment, a quoted here-document or arithmetic. */
export type Quoting = 'bare' | 'single' | 'double' | 'ansi' | 'document' | 'inert'

export interface Piece {
  text: string
  quoting: Quoting
  /** Where the piece is a placeholder, its name. */
  placeholder?: string
}

interface HereDocument {
  end: string
  isQuoted: boolean
  dropsTabs: boolean
}

/** An open quote, expansion or compound command, and the text that closes it. */
interface Frame {
  closer: string
  quoting: Quoting
}

const PLACEHOLDER = /<([\d_]{0,9}\p{L}[\p{L}\p{N}_./@:|-]{0,60}(?: [\p{L}\p{N}_./-]{1,60}){0,8})>(?!>)/uy
const IN_PHRASE = String.raw`[\p{L}\p{N}_./@:|, -]`
/** A placeholder with commas or closed brackets, as in `<name, lower case>` or `<host[:port]>`. */
const PHRASE = new RegExp(
  String.raw`<(?=[^<>]*[,([])([\d_]{0,9}\p{L}(?:${IN_PHRASE}|\(${IN_PHRASE}+\)|\[${IN_PHRASE}+\]){0,120})(?<! )>(?!>)`,
  'uy',
)
/** Matches a type such as `Map<Key, Value>`, and a pattern such as `<h[1-6]>`. */
const NO_PHRASE = /^\w<\w+(\[\])?(, ?\w+(\[\])?)*>$|\[(\w-\w)+\]/
/** In `<in 2>err`, the 2 belongs to the second redirection. */
const DESCRIPTOR = /^<.* [12]>\s*[^\s;|)]/
const HERE_DOCUMENT = /<<(-?)[ \t]*((?:'[^']*'|"[^"]*"|\\.|[^\s;&|<>()'"\\])+)/y
const WORD = /[^\s;&|<>()'"`$\\#]+/y
const COMPOUNDS = new Map(
  Object.entries({ if: 'fi', case: 'esac', for: 'done', while: 'done', until: 'done', '{': '}' }),
)
const BEFORE_COMMAND = new Set(['if', 'then', 'elif', 'else', 'do', 'while', 'until', '{', '!', 'time'])
const EXPANSIONS: [string, Frame][] = [
  ['$((', { closer: '))', quoting: 'inert' }],
  ['$(', { closer: ')', quoting: 'bare' }],
  ['`', { closer: '`', quoting: 'bare' }],
]
const OPENERS: [string, Frame][] = [
  ...EXPANSIONS,
  ['((', { closer: '))', quoting: 'inert' }],
  ['(', { closer: ')', quoting: 'bare' }],
  ["$'", { closer: "'", quoting: 'ansi' }],
  ["'", { closer: "'", quoting: 'single' }],
  ['"', { closer: '"', quoting: 'double' }],
]
const PARENTHESIS: [string, Frame][] = [['(', { closer: ')', quoting: 'inert' }]]
const OPENERS_IN: Record<Quoting, [string, Frame][]> = {
  bare: OPENERS,
  double: EXPANSIONS,
  document: EXPANSIONS,
  inert: PARENTHESIS,
  single: [],
  ansi: [],
}

function matchAt(pattern: RegExp, line: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(line)
}

function placeholderAt(line: string, at: number): RegExpExecArray | null {
  const phrase = matchAt(PHRASE, line, at)
  return phrase && !NO_PHRASE.test(line.charAt(at - 1) + phrase[0]) ? phrase : matchAt(PLACEHOLDER, line, at)
}

export class ShellLines {
  readonly #frames: Frame[] = []
  readonly #documents: HereDocument[] = []
  /** While a here-document is being read, this is how many frames were open at its start. */
  #depthAtDocument: number | undefined
  #isJoined = false
  #awaitsOperand = false
  #isAtCommand = true

  /** Whether the lines so far end in the middle of a command. */
  get goesOn(): boolean {
    return this.#isJoined || this.#awaitsOperand || this.#frames.length > 0 || this.#documents.length > 0
  }

  /** Whether the next line is text, whatever it looks like. */
  get isInText(): boolean {
    return this.documentEnd !== undefined || this.#quoting !== 'bare'
  }

  /** The line that ends the here-document that is being read. */
  get documentEnd(): string | undefined {
    return this.#depthAtDocument === undefined ? undefined : this.#documents[0]?.end
  }

  get #quoting(): Quoting {
    return this.#frames.at(-1)?.quoting ?? 'bare'
  }

  /** Splits the next line into pieces, which give the line again when they are joined. */
  read(line: string): Piece[] {
    const [document] = this.#documents
    if (document && this.#depthAtDocument !== undefined) {
      const isEnd = (document.dropsTabs ? line.replace(/^\t+/, '') : line) === document.end
      if (isEnd) {
        this.#frames.length = Math.min(this.#frames.length, this.#depthAtDocument)
        this.#depthAtDocument = undefined
        this.#documents.shift()
        this.#enterDocument()
      }
      if (isEnd || document.isQuoted) return [{ text: line, quoting: 'inert' }]
    }
    const pieces: Piece[] = []
    this.#isAtCommand ||= !this.#isJoined
    this.#isJoined = false
    for (let at = 0; at < line.length;) {
      const piece = this.#take(line, at)
      const last = pieces.at(-1)
      if (last?.quoting === piece.quoting && !last.placeholder && !piece.placeholder) last.text += piece.text
      else pieces.push(piece)
      at += piece.text.length
    }
    if (!this.#isJoined && !this.isInText) this.#enterDocument()
    return pieces
  }

  #enterDocument(): void {
    if (!this.#documents.length) return
    this.#depthAtDocument = this.#frames.length
    this.#frames.push({ closer: '\n', quoting: 'document' })
  }

  #take(line: string, at: number): Piece {
    const quoting = this.#quoting
    const sign = line.charAt(at)
    const closer = this.#frames.at(-1)?.closer ?? '\n'
    if (sign === '\\' && quoting !== 'single') {
      this.#isJoined = at === line.length - 1
      return { text: line.slice(at, at + 2), quoting: 'inert' }
    }
    if (!/^[a-z}]/.test(closer) && line.startsWith(closer, at)) {
      this.#frames.pop()
      // A command may follow the empty parentheses of `name() {`.
      this.#isAtCommand = line[at - 1] === '('
      return { text: closer, quoting }
    }
    const [opener, frame] = OPENERS_IN[quoting].find(([text]) => line.startsWith(text, at)) ?? []
    if (opener && frame) {
      this.#frames.push(frame)
      this.#isAtCommand = frame.quoting === 'bare'
      this.#awaitsOperand = false
      return { text: opener, quoting }
    }
    const [text, placeholder] = (quoting !== 'inert' && placeholderAt(line, at)) || []
    if (text && !(quoting === 'bare' && DESCRIPTOR.test(line.slice(at, at + text.length + 8)))) {
      this.#isAtCommand = this.#awaitsOperand = false
      return { text, quoting, placeholder }
    }
    return quoting === 'bare' ? this.#takeBare(line, at) : { text: sign, quoting }
  }

  #takeBare(line: string, at: number): Piece {
    const sign = line.charAt(at)
    const bare = (text: string): Piece => ({ text, quoting: 'bare' })
    if (sign === '#' && /^[\s;&|(]?$/.test(line.charAt(at - 1))) return { text: line.slice(at), quoting: 'inert' }
    if (sign === ' ' || sign === '\t') return bare(sign)
    const wasAtCommand = this.#isAtCommand
    this.#isAtCommand = ';&|)'.includes(sign)
    this.#awaitsOperand = sign === '|' || (sign === '&' && line[at - 1] === '&')
    if (line.startsWith('<<<', at)) return bare('<<<')
    const [redirection, dash, end = ''] = matchAt(HERE_DOCUMENT, line, at) ?? []
    if (redirection) {
      this.#documents.push({ end: end.replace(/['"\\]/g, ''), isQuoted: /['"\\]/.test(end), dropsTabs: dash === '-' })
      return bare(redirection)
    }
    const [word = sign] = matchAt(WORD, line, at) ?? []
    if (wasAtCommand && /^[\s;&|<>()`]?$/.test(line.charAt(at + word.length))) this.#takeKeyword(word)
    return bare(word)
  }

  #takeKeyword(word: string): void {
    const closer = COMPOUNDS.get(word)
    if (closer) this.#frames.push({ closer, quoting: 'bare' })
    else if (word === this.#frames.at(-1)?.closer) this.#frames.pop()
    this.#isAtCommand ||= BEFORE_COMMAND.has(word)
  }
}

export function piecesOf(code: string): Piece[][] {
  const shell = new ShellLines()
  return code.split('\n').map((line) => shell.read(line))
}
