import { quote } from '../output/shown.ts'
import type { Line } from '../output/text.ts'

export interface Row {
  line: Line
  cells: string[]
}

/** A table as it was read from output. */
export interface Grid {
  header: Row
  rows: Row[]
}

/** The output is not one whole table. The message is worded to follow "but". */
export class GridError extends Error {
  readonly line?: Line

  constructor(problem: string, line?: Line) {
    super(line ? `line ${line.index + 1} ${problem}: ${quote(line.text.trim())}` : problem)
    this.line = line
  }
}

export const UNREADABLE = 'cannot be read as a row'
export const SECOND_TABLE = 'belongs to a second table'

/** Whether a line has the wide gaps of columns, rather than the single spaces of a sentence. */
export function hasColumns(text: string): boolean {
  return /\t| {2}/.test(text.trim())
}

/** Sentences may stand beside a table, but two adjacent lines with columns are a second table. @throws GridError */
export function refuseSecondTable(lines: Line[]): void {
  const second = lines.find((line, at) => {
    const next = lines[at + 1]
    return next?.index === line.index + 1 && hasColumns(line.text) && hasColumns(next.text)
  })
  if (second) throw new GridError(SECOND_TABLE, second)
}
