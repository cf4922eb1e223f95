// Finds the characters that word processors and web pages put into commands. Bash takes each for part of a word.
import { type Cell, lineOf, type SourcePosition } from '../../plan/plan.ts'
import { piecesOf } from '../syntax/shell-lines.ts'
import type { Source } from '../source/source.ts'

const SUSPECTS = [
  { pattern: /[\u00A0\u2007\u202F]/, name: 'a no-break space', remedy: 'Retype it as a plain space.', isUnseen: true },
  { pattern: /[\u200B\u2060\uFEFF]/, name: 'a zero-width space', remedy: 'Retype the line.', isUnseen: true },
  { pattern: /[‘’“”„]/, name: 'a curly quote', remedy: 'Write a straight quote, or put it inside straight quotes.' },
  { pattern: /(?<=^|\s)[–—](?=[\w-])/, name: 'a long dash', remedy: 'Write "-" or "--".' },
]
const BROKEN_JOIN = /\\[ \t]+$/m
const PATTERNS = [BROKEN_JOIN, ...SUSPECTS.map(({ pattern }) => pattern)]

/**
 * Outside quotes such a character changes what a command does, so it is an error. In plain Markdown an error would
 * keep the whole document from running, so there it is a warning that stops only its own cell.
 */
export function checkTypography(source: Source, cell: Cell, isPlain: boolean): void {
  if (cell.lang !== 'sh' || !PATTERNS.some((pattern) => pattern.test(cell.code))) return
  const report = (place: SourcePosition, reason: string, remedy: string, isHarmful: boolean): void => {
    source[isHarmful && !isPlain ? 'error' : 'warn'](place, 'typography', reason, remedy)
    if (isHarmful) cell.flaw ??= `${reason} ${remedy}`
  }
  piecesOf(cell.with?.command ?? cell.code).forEach((pieces, index) => {
    const line = lineOf(cell, index)
    const last = pieces.findLast(({ text }) => text.trim())
    if (last?.quoting === 'inert' && /^\\[ \t]$/.test(last.text)) {
      const reason = `Line ${line} has a blank after its last backslash, so its command ends there.`
      report({ ...cell.place, line }, reason, 'Remove the blank.', true)
    }
    let column = cell.place.column
    for (const { text, quoting } of pieces) {
      for (const { pattern, name, remedy, isUnseen } of SUSPECTS) {
        const at = text.search(pattern)
        const isHarmful = quoting === 'bare'
        if (at < 0 || !(isHarmful || (isUnseen && quoting !== 'inert'))) continue
        const reason = `Line ${line} has ${name} in a command, which bash reads as part of a word.`
        report({ ...cell.place, line, column: column + at }, reason, remedy, isHarmful)
      }
      column += text.length
    }
  })
}
