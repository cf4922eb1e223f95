import { linesOf, plural } from './text.ts'
import type { ShownLine } from './verdict.ts'

/** One screenful is enough, since the whole output is in the terminal above the verdict. */
const MOST_LINES = 40
/** This is wide enough for etcd's widest table. */
export const WIDEST_LINE = 400
/** A quote is kept short, since its message is read as one sentence. */
const WIDEST_QUOTE = 160
/** Each marked line comes with its neighbours, so this many fill about a screen. */
const MOST_MARKED = 8
const NEIGHBOURS = 2
/** The start says what the output is, and the end usually says what went wrong. */
const [HEAD_LINES, TAIL_LINES] = [4, 10]

type Mark = 'match' | 'mismatch'

/** Cuts text down to `width`, keeping the part around `column`. */
export function clip(text: string, width = WIDEST_LINE, column = 0): string {
  if (text.length <= width) return text
  const start = Math.max(0, Math.min(column - Math.floor(width / 4), text.length - width))
  const [before, after] = [start > 0 ? '…' : '', start + width < text.length ? '…' : '']
  return `${before}${text.slice(start, start + width)}${after}`.toWellFormed()
}

export function quote(text: string, column = 0): string {
  return `"${clip(text, WIDEST_QUOTE, column).replaceAll('\n', '\\n')}"`
}

/** Records which lines of a text matched and which did not. It keeps only a screenful, and prefers mismatches. */
export class Marks {
  private readonly marked = { match: new Map<number, number>(), mismatch: new Map<number, number>() }

  add(index: number, mark: Mark, column = 0): this {
    if (this.marked[mark].size < MOST_LINES) this.marked[mark].set(index, column)
    return this
  }

  /** Of a long text, shows the start, the end and the marked lines with their neighbours, and gaps for the rest. */
  show(text: string): ShownLine[] {
    let count = 0
    for (const { index } of linesOf(text)) count = index + 1
    const kept = this.linesToKeep(count)
    const shown: ShownLine[] = []
    let next = 0
    for (const { text: line, index } of linesOf(text)) {
      if (count > MOST_LINES && !kept.has(index)) continue
      if (index > next) shown.push({ text: `${plural(index - next, 'line')} left out`, mark: 'gap' })
      const mark = (['mismatch', 'match'] as const).find((name) => this.marked[name].has(index))
      shown.push(mark ? { text: clip(line, WIDEST_LINE, this.marked[mark].get(index)), mark } : { text: clip(line) })
      next = index + 1
    }
    return shown
  }

  private linesToKeep(count: number): Set<number> {
    const range = (from: number, length: number): number[] => Array.from({ length }, (_, step) => from + step)
    const centres = [...this.marked.mismatch.keys(), ...this.marked.match.keys()].slice(0, MOST_MARKED)
    const around = centres.flatMap((index) => range(index - NEIGHBOURS, 2 * NEIGHBOURS + 1))
    return new Set([...range(0, HEAD_LINES), ...around, ...range(count - TAIL_LINES, TAIL_LINES)])
  }
}

/** Shows a list of lines, each of which held, failed or (`undefined`) was not reached. */
export function showChecks(lines: string[], held: (index: number) => boolean | undefined): ShownLine[] {
  const marks = new Marks()
  lines.forEach((_, index) => {
    const outcome = held(index)
    if (outcome !== undefined) marks.add(index, outcome ? 'match' : 'mismatch')
  })
  return marks.show(lines.map((line) => `${line.replaceAll('\n', '\\n')}\n`).join(''))
}

/** Describes the output in words that follow "but". */
export function describeOutput(output: string): string {
  const text = output.trim()
  if (text === '') return 'there was no output'
  const last = text.slice(text.lastIndexOf('\n') + 1)
  return last.length === text.length ? `saw ${quote(text)}` : `saw other lines, ending with ${quote(last.trim())}`
}
