// Gives a pattern of `matches` the meaning that it has in RE2, which is CEL's. A piece that is not known here is refused,
// since JavaScript would take it for plain letters. Lookarounds and backreferences, which RE2 lacks, are JavaScript's.
import { quote } from '../output/shown.ts'

const FLAGS = /^\(\?([ims]+)\)/
const ESCAPE = String.raw`\\(?:[pPx]\{[^}]*\}|[pP].|x[\da-fA-F]{2}|u[\da-fA-F]{4}|k<\w+>|\d+|[^])`
const PIECE = new RegExp(
  String.raw`\\Q[^]*?(?:\\E|$)|${ESCAPE}|\[\^?\]?(?:\[:\^?\w+:\]|\\[^]|[^\]\\])*\]|\(\?(?:[:=!]|<[=!]|P?<\w+>)?|\{\d*,?\d*\}|[^]`,
  'gu',
)
const CLASS_PIECE = new RegExp(String.raw`\[:\^?\w+:\]|${ESCAPE}|[^]`, 'gu')
/** The escapes that mean the same in both. */
const SHARED = /^\\(?:[dDwWfnrtv]|x[\da-fA-F]{2}|u[\da-fA-F]{4})$/
const STANDS_FOR_SEVERAL = /^(?:\\[dDwWsSpP]|\[:)/
const SPACE = String.raw`\t\n\f\r\x20`
const NOT_SPACE = String.raw`\0-\x08\x0b\x0e-\x1f!-\u{10ffff}`
const NAMED_CLASSES = new Map(
  Object.entries({
    alnum: '0-9A-Za-z',
    alpha: 'A-Za-z',
    ascii: String.raw`\0-\x7f`,
    blank: String.raw`\t `,
    cntrl: String.raw`\0-\x1f\x7f`,
    digit: '0-9',
    graph: '!-~',
    lower: 'a-z',
    print: ' -~',
    punct: String.raw`!-\/:-@\[-\x60\{-~`,
    space: String.raw`\t-\r `,
    upper: 'A-Z',
    word: String.raw`\w`,
    xdigit: '0-9A-Fa-f',
  }).map(([name, members]) => [`[:${name}:]`, members]),
)
/** Patterns may be made from the output, so only so many are kept. */
const MOST_KEPT = 500

interface Readings {
  whole: RegExp
  /** Where the pattern has `^` or `$` and no `(?m)`, this is what it would mean with `(?m)`. */
  byLine?: RegExp
}

const kept = new Map<string, Readings>()

function plain(text: string): string {
  return text.replace(/[^]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`)
}

function refuse(piece: string, remedy: string): never {
  throw new Error(`${quote(piece)} has no sure meaning in a pattern. ${remedy}`)
}

/** Translates what means the same inside square brackets and outside. */
function character(piece: string): string {
  if (piece === '\b') refuse('\\b', 'In quotes it is a backspace: write "\\\\b" or r"\\b"')
  if (!piece.startsWith('\\') || SHARED.test(piece)) return piece
  if (piece === '\\a') return plain('\x07')
  if (piece.startsWith('\\x{')) return piece.replace('x', 'u')
  const [, letter, not, name = ''] = /^\\([pP])\{?(\^?)(\w+)\}?$/.exec(piece) ?? []
  if (letter) return `\\${(letter === 'P') === !not ? 'P' : 'p'}{${/^(\w\w?|Any)$/.test(name) ? '' : 'Script='}${name}}`
  if (/^\\[<>]$/.test(piece)) refuse(piece, 'Write \\b for the edge of a word, and no backslash for the sign')
  return /^\\[ -/:-@[-`{-~]$/.test(piece) ? plain(piece.slice(1)) : refuse(piece, 'Use the syntax of RE2')
}

function characterClass(written: string): string {
  const [, not, body = ''] = /^\[(\^?)([^]*)\]$/.exec(written) ?? []
  if (/^(\]|$)/.test(body)) refuse(written, 'Write \\] for the sign, and [\\s\\S] for any character')
  if (/^:\w+:$/.test(body)) refuse(written, `Write [${written}]`)
  const members = (body.match(CLASS_PIECE) ?? []).map((piece, at, pieces) => {
    if (piece.startsWith('[:')) return NAMED_CLASSES.get(piece) ?? refuse(piece, 'Name a class such as [:digit:]')
    if (piece === '\\s' || piece === '\\S') return piece === '\\s' ? SPACE : NOT_SPACE
    const isRange = ![pieces[at - 1], pieces[at + 1]].some((end) => STANDS_FOR_SEVERAL.test(end ?? ''))
    return piece === '-' && !isRange ? '\\-' : character(piece)
  })
  return `[${not}${members.join('')}]`
}

function translate(piece: string, flags: string): string {
  if (piece === '^') return flags.includes('m') ? '(?<![^\\n])' : piece
  if (piece === '$') return flags.includes('m') ? '(?![^\\n])' : piece
  if (piece === '.') return flags.includes('s') ? '[^]' : '[^\\n]'
  if (piece === '\\A' || piece === '\\z') return piece === '\\A' ? '^' : '$'
  if (piece === '\\s' || piece === '\\S') return characterClass(`[${piece}]`)
  if (/^\\([bB1-9]|k<\w+>)$|^\{\d+,?\d*\}$/.test(piece)) return piece
  if (piece.startsWith('\\Q')) return plain(piece.slice(2).replace(/\\E$/, ''))
  if (piece === '(?') refuse(piece, 'Put (?i), (?m) or (?s) at the very start, as in (?im)')
  if (piece.startsWith('(?')) return piece.replace('(?P<', '(?<')
  if (/^\{,\d/.test(piece)) refuse(piece, `Write ${piece.replace(',', '0,')}`)
  if (/^[{}\]]/.test(piece)) return plain(piece)
  return /^\[./s.test(piece) ? characterClass(piece) : character(piece)
}

/** @throws Error if the pattern has a piece with no sure meaning. */
export function readPattern(pattern: string): Readings {
  const known = kept.get(pattern)
  if (known) return known
  const [opening = '', flags = ''] = FLAGS.exec(pattern) ?? []
  const pieces: string[] = pattern.slice(opening.length).match(PIECE) ?? []
  const compile = (wanted: string): RegExp => {
    const source = pieces.map((piece) => translate(piece, wanted)).join('')
    try {
      return new RegExp(source, flags.includes('i') ? 'iu' : 'u')
    } catch (cause) {
      throw new Error(`${quote(pattern)} is not a pattern: ${(cause as Error).message.split(': ').at(-1)}`, { cause })
    }
  }
  const isOpen = !flags.includes('m') && (pieces.includes('^') || pieces.includes('$'))
  const readings = { whole: compile(flags), byLine: isOpen ? compile(`${flags}m`) : undefined }
  if (kept.size >= MOST_KEPT) kept.clear()
  kept.set(pattern, readings)
  return readings
}

export function matches(text: string, pattern: string): boolean {
  const { whole, byLine } = readPattern(pattern)
  const isFound = whole.test(text)
  if (byLine && text.includes('\n') && byLine.test(text) !== isFound)
    throw new Error(
      `the text has several lines, and the answer depends on what ^ and $ mean in ${quote(pattern)}. ` +
        'Start the pattern with (?m) for the ends of any line, or write \\A and \\z for those of the whole text',
    )
  return isFound
}
