import { GridError, refuseSecondTable, SECOND_TABLE, UNREADABLE, type Grid, type Row } from './grid.ts'
import type { Line } from '../output/text.ts'

const WALL = /^\s*[|│┃║]/
const RULE = /^\s*(?:\+[-=][-=+]*|(?![│┃║])[\u2500-\u257f]{3}[\u2500-\u257f]*)\s*$/
const TOP_RULE = /^\s*[┌┏╭╔╒╓]/
const BOTTOM_RULE = /^\s*[└┗╰╚╘╙]/
/** Matches the line under a Markdown table's header. Lower down, the same text is a row of dashes. */
const HEADER_RULE = /^(?=.*[-=─]{2})[\s|│:+=─┼-]*$/

export function isBoxRow({ text }: Line): boolean {
  return WALL.test(text)
}

function isBoxLine(line: Line): boolean {
  return isBoxRow(line) || RULE.test(line.text)
}

function readRow(line: Line, width?: number): Row {
  const text = line.text.trim()
  const wall = text.charAt(0)
  const inner = text.slice(1, -1)
  // A double frame may have single lines between its columns.
  const cells = inner.split(wall === '|' ? wall : /[│┃║]/).map((cell) => cell.trim())
  if (!isBoxRow(line) || text.length < 2 || !text.endsWith(wall) || cells.length !== (width ?? cells.length)) {
    throw new GridError(UNREADABLE, line)
  }
  return { line, cells }
}

/** Reads a table drawn with ASCII or Unicode lines. None of `lines` may be blank, and at least one must be a row. */
export function readBoxed(lines: Line[]): Grid {
  const [first, last] = [lines.findIndex(isBoxLine), lines.findLastIndex(isBoxLine)]
  refuseSecondTable([...lines.slice(0, first), ...lines.slice(last + 1)])
  const box = lines.slice(first, last + 1)
  const rows: Row[] = []
  box.forEach((line, at) => {
    const [header, previous] = [rows[0], box[at - 1]]
    const isRule = RULE.test(line.text)
    if (header && previous) {
      const follows = previous.index === line.index - 1
      const ended = !follows || BOTTOM_RULE.test(previous.text) || TOP_RULE.test(line.text)
      // An empty ASCII table ends in two rules; anywhere else, two rules are one table's foot and the next one's head.
      const restarted = isRule && RULE.test(previous.text) && at < box.length - 1
      if (ended || restarted) throw new GridError(SECOND_TABLE, box.slice(at).find(isBoxRow) ?? line)
    }
    if (isRule || (header && header.line === previous && HEADER_RULE.test(line.text))) return
    rows.push(readRow(line, header?.cells.length))
  })
  const [header, top, bottom] = [rows[0], box[0], box.at(-1)]
  if (!header || !top || !bottom) throw new GridError('there was no table')
  const isOpen = TOP_RULE.test(top.text) ? !BOTTOM_RULE.test(bottom.text) : RULE.test(top.text) && isBoxRow(bottom)
  if (isOpen) throw new GridError('is its last, with no closing line under it', bottom)
  // With no frame to end the table, the next line may be a row that lost its left border.
  const stray = lines[last + 1]
  if (isBoxRow(bottom) && stray?.index === bottom.index + 1) throw new GridError(UNREADABLE, stray)
  return { header, rows: rows.slice(1) }
}
