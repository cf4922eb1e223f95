import type { Template } from '../../plan/plan.ts'
import { segmentsOf, type Lookup, type Segment } from '../../plan/template.ts'
import { collapse, isBlank } from './text.ts'

const WILDCARD = '...'

/** One expected line. The author's `...` matches any text, and a run of blanks matches any other run of blanks. */
export class Pattern {
  readonly text: string
  /** What stands between the wildcards, with a blank added at each end of the line. */
  private readonly pieces: string[]

  constructor(segments: Segment[]) {
    const pieces = [' ']
    for (const { text, isValue } of [...segments, { text: ' ', isValue: true }]) {
      const [first = '', ...rest] = isValue ? [text] : text.split(WILDCARD)
      pieces.push(`${pieces.pop() ?? ''}${first}`, ...rest)
    }
    this.pieces = pieces.map(collapse)
    const written = segments.map(({ text }) => text)
    this.text = written.join('').trim()
  }

  /** The earliest match of each piece is always good enough, so the search never backtracks. */
  matches(text: string): boolean {
    const line = collapse(` ${text} `)
    const last = this.pieces.length - 1
    if (last === 0) return line === this.pieces[0]
    let from = 0
    return this.pieces.every((piece, index) => {
      // Where a wildcard matches nothing, the blanks on its two sides match the same blank.
      const earliest = piece.startsWith(' ') && line[from - 1] === ' ' ? from - 1 : from
      const at = index === 0 ? 0 : index === last ? line.length - piece.length : line.indexOf(piece, earliest)
      from = at + piece.length
      return at >= earliest && line.startsWith(piece, at)
    })
  }
}

/** Makes a pattern of each line that is not blank. A value of several lines gives several patterns. */
export function patternsOf(body: Template, lookup: Lookup): Pattern[] {
  const lines: Segment[][] = [[]]
  for (const { text, isValue } of segmentsOf(body, lookup, 'refuse')) {
    text.split(/\r?\n/).forEach((part, index) => {
      if (index > 0) lines.push([])
      lines.at(-1)?.push({ text: part, isValue })
    })
  }
  return lines.map((segments) => new Pattern(segments)).filter(({ text }) => !isBlank(text))
}
