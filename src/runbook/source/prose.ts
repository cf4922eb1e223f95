import type { Nodes } from 'mdast'
import { endOf, startOf } from './source.ts'
import { childrenOf } from '../syntax/tree.ts'

/** What is left of a quote or a list item once its fence is cut out. */
const BARE_MARKERS = /^[\s>]*([-*+]|\d+[.)])?\s*$/

function trimAndDedent(piece: string): string {
  const lines = piece.split('\n')
  const hasText = (line: string): boolean => !BARE_MARKERS.test(line)
  const kept = lines.slice(Math.max(0, lines.findIndex(hasText)), lines.findLastIndex(hasText) + 1)
  const indent = kept.filter(hasText).reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity)
  return kept
    .map((line) => line.slice(Math.min(indent, Math.max(0, line.search(/\S/)))))
    .join('\n')
    .trimEnd()
}

/** Goes through the text once, and hands out the Markdown that stands between the parts. */
export class Prose {
  private readonly text: string
  private cursor: number
  private pieces: string[] = []
  private open = ''

  constructor(text: string, from = 0) {
    this.cursor = from
    this.text = text
  }

  /** Leaves a node out. The text on either side of an inline one stays in one paragraph. */
  skip(node: Nodes): void {
    if (node.type === 'mdxTextExpression') this.advance(startOf(node), endOf(node))
    else this.cut(startOf(node), endOf(node))
  }

  skipOpeningTag(element: Nodes): void {
    const [first] = childrenOf(element)
    const end = first ? startOf(first) : endOf(element)
    this.cut(startOf(element), this.text.lastIndexOf('>', end - 1) + 1)
  }

  skipClosingTag(element: Nodes): void {
    this.cut(endOf(childrenOf(element).at(-1) ?? element), endOf(element))
  }

  /** The prose since the last call, up to what was last skipped. */
  take(): string {
    const prose = this.pieces.filter(Boolean).join('\n\n')
    this.pieces = []
    return prose
  }

  takeRest(): string {
    this.cut(this.text.length, this.text.length)
    return this.take()
  }

  /** Leaves out the text between two offsets. */
  cut(start: number, end: number): void {
    this.advance(start, end)
    this.pieces.push(trimAndDedent(this.open))
    this.open = ''
  }

  private advance(start: number, end: number): void {
    this.open += this.text.slice(this.cursor, start)
    this.cursor = Math.max(this.cursor, end)
  }
}
