// Encodes text so that it can cross a terminal. It travels in a quoted here-document, where `!`, `#` and quotes mean
// nothing. What a line editor, a terminal or ssh would still act on is escaped, as `printf %b` reads it.
import { quoteIfNeeded } from '../shell/quote.ts'

export const END = 'STEPGATE_END'
/** A terminal that takes a line at a time holds 1,024 bytes on macOS and 4,096 on Linux, and drops the rest. */
const LONGEST_LINE = 1000
/** Matches a line that would be taken for a section heading, the end mark, or an ssh escape (`~`). */
const SPECIAL_START = new RegExp(`^(#### |~|${END}$)`)

export function isTerminalSafe(line: string): boolean {
  return line.length <= LONGEST_LINE && /^[ -~]*$/.test(line) && !SPECIAL_START.test(line)
}

/** Writes a heading and then the text, which is escaped only if some line of it is unsafe. */
export function section(name: string, text: string): string {
  const lines = text.split('\n')
  return lines.every(isTerminalSafe)
    ? `#### ${name}\n${text}\n`
    : `#### ${name} (escaped)\n${lines.map(escape).join('\n')}\n`
}

function escape(line: string): string {
  const pieces = ['']
  const characters = [...line]
  for (const [at, character] of characters.entries()) {
    if ((pieces.at(-1) ?? '').length > LONGEST_LINE / 2) pieces.push('')
    const piece = pieces.pop() ?? ''
    const startsSpecially = piece === '' && SPECIAL_START.test(characters.slice(at, at + END.length + 1).join(''))
    // At the end of a line, `\c` joins it to the next.
    const isAmbiguous = character === '\\' && characters[at + 1] === 'c'
    pieces.push(piece + (startsSpecially || isAmbiguous ? inHex(character) : escapeCharacter(character)))
  }
  return pieces.join('\\c\n')
}

function escapeCharacter(character: string): string {
  if (character === '\\') return '\\\\'
  if (character === '\t') return '\\t'
  return /[ -~]/.test(character) ? character : inHex(character)
}

function inHex(character: string): string {
  return [...new TextEncoder().encode(character)].map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('')
}

/** Quotes text outside a section as one word on one line of plain ASCII, which both bash and zsh can read. */
export function asciiWord(text: string): string {
  const escaped = text.replace(/[^\w ./<>=*^-]/gu, inHex)
  return escaped === text ? quoteIfNeeded(text) : `$'${escaped}'`
}
