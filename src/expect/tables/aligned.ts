import { GridError, hasColumns, refuseSecondTable, SECOND_TABLE, UNREADABLE, type Grid, type Row } from './grid.ts'
import { collapse, type Line } from '../output/text.ts'

/** Each row costs work for each column, and no tool prints a header as wide as this. */
const WIDEST_HEADER = 4000
const UNDERLINE = /^(?=.*[-=─]{2})[\s=─-]*$/

/** Where a column's name stands in the header, and where its cells may start. */
interface Column {
  start: number
  end: number
  cut: number
}

function holdsName(text: string, name: string): boolean {
  return collapse(` ${text} `).includes(` ${name} `)
}

/** For each position under the header, whether every row is blank there. */
function blankPositions(header: Line, body: Line[]): boolean[] {
  const blank = Array.from({ length: header.text.length }, () => true)
  for (const { text } of body) {
    for (let at = Math.min(text.length, blank.length) - 1; at >= 0; at--) if (text[at] !== ' ') blank[at] = false
  }
  return blank
}

function columnsOf(header: Line, body: Line[], wanted: string[]): Column[] {
  const blank = blankPositions(header, body)
  const isFilled = (start: number, end: number): boolean =>
    body.length > 0 && body.every(({ text }) => text.slice(start, end).trim() !== '')
  const columns: Column[] = []
  let previous = ''
  for (const { 0: word, index: start } of header.text.matchAll(/\S+/g)) {
    const [last, end] = [columns.at(-1), start + word.length]
    const gap = Array.from({ length: start - (last?.end ?? start) }, (_, step) => start - 1 - step)
    const cut = gap.find((at) => blank[at] && blank[at - 1] && at > (last?.end ?? 0)) ?? gap.find((at) => blank[at])
    // One space joins the words of a name (`PEER URLS`), unless every row has a cell under each (`Used Avail`).
    const isOneName =
      gap.length === 1 &&
      (cut === undefined ||
        wanted.some((name) => holdsName(name, `${previous} ${word}`)) ||
        !isFilled(start - 1 - previous.length, start - 1) ||
        !isFilled(start, end))
    if (last && isOneName) last.end = end
    else columns.push({ start, end, cut: last ? (cut ?? start - 1) : 0 })
    previous = word
  }
  return columns
}

function readRow(line: Line, columns: Column[]): Row {
  const { text } = line
  const cells = columns.map(({ start, end, cut }, at) => {
    const next = columns[at + 1]?.cut
    const cell = text.slice(cut, next).trim()
    const straddles = next !== undefined && (text[next] ?? ' ') !== ' '
    const isMisaligned = at > 0 && cell !== '' && text.slice(start, end).trim() === ''
    if (straddles || isMisaligned || (next !== undefined && hasColumns(cell))) throw new GridError(UNREADABLE, line)
    return cell
  })
  // An error message among the rows would otherwise read as a row whose later cells are empty.
  const isSentence = !hasColumns(text) && cells.some((cell) => cell.includes(' '))
  const isAlone = columns.length > 2 && cells.filter(Boolean).length < 2
  if (columns.length > 1 && (isSentence || isAlone)) throw new GridError(UNREADABLE, line)
  return { line, cells }
}

function readTabbed(header: Line, body: Line[]): Grid {
  const separator = header.text.includes('\t\t') ? /\t+/ : '\t'
  const split = (line: Line): Row => ({ line, cells: line.text.split(separator).map((cell) => cell.trim()) })
  const grid = { header: split(header), rows: body.map(split) }
  // Flux ends each row with a tab, but not its header.
  const { length } = grid.header.cells
  if (grid.rows.every(({ cells }) => cells.length === length + 1 && cells.at(-1) === ''))
    for (const { cells } of grid.rows) cells.pop()
  const uneven = grid.rows.find(({ cells }) => cells.length !== length)
  if (uneven) throw new GridError(UNREADABLE, uneven.line)
  return grid
}

/** Reads columns that are aligned by spaces or separated by tabs. None of `lines` may be blank. */
export function readAligned(lines: Line[], wanted: string[]): Grid {
  // With one column, a line above the header cannot be told from a row, so the first line is the header.
  const named = lines.findIndex(({ text }) => hasColumns(text) && wanted.some((name) => holdsName(text, name)))
  const at = Math.max(0, named)
  const header = lines[at]
  if (!header) throw new GridError('there was no output')
  if (header.text.length > WIDEST_HEADER) throw new GridError('is too long to be a header', header)
  const before = lines.slice(0, at)
  refuseSecondTable(before)
  // The header of a narrow table has no wide gaps, and would pass for a sentence.
  const earlier = before.find(({ text }, place) => place < at - 1 && wanted.includes(text.trim().split(' ')[0] ?? ''))
  if (earlier) throw new GridError(SECOND_TABLE, earlier)
  const above = before.at(-1)
  if (above?.index === header.index - 1 && hasColumns(above.text)) throw new GridError(SECOND_TABLE, header)

  const apart = lines.find(({ index }, place) => place > at && index - header.index !== place - at)
  if (apart) throw new GridError(hasColumns(apart.text) ? SECOND_TABLE : UNREADABLE, apart)
  const body = lines.slice(at + (UNDERLINE.test(lines[at + 1]?.text ?? '') ? 2 : 1))
  if (header.text.includes('\t')) return readTabbed(header, body)
  const columns = columnsOf(header, body, wanted)
  return {
    header: { line: header, cells: columns.map(({ start, end }) => header.text.slice(start, end)) },
    rows: body.map((line) => readRow(line, columns)),
  }
}
