import type { Line } from '../output/text.ts'
import { GridError, SECOND_TABLE, UNREADABLE, type Grid, type Row } from './grid.ts'

const RULE = /^(?:-+(?:\+-+)*|─+(?:┼─+)*)$/
const FOOTER = /^\((\d+) rows?\)$/

/** The position of the rule under psql's header, or -1. With one column, only the footer tells it from other tables. */
export function psqlRuleIn(lines: Line[]): number {
  const hasFooter = lines.some(({ text }) => FOOTER.test(text))
  return lines.findIndex(({ text }, at) => at > 0 && RULE.test(text) && (hasFooter || /[+┼]/.test(text)))
}

/** The rule says where the columns meet, so a cell may itself hold a bar. */
function readRow(line: Line, rule: string): Row {
  const walls = [...rule.matchAll(/[+┼]/g)].map(({ index }) => index)
  const text = [...line.text]
  if (text[0] !== ' ' || walls.some((at) => !'|│'.includes(text[at] ?? '-'))) throw new GridError(UNREADABLE, line)
  // psql ends a cell's line with a plus sign where its value goes on in the next.
  const ends = [...walls, rule.length]
  if (ends.some((at) => '+↵'.includes(text[at - 1] ?? '-'))) throw new GridError('has a value of several lines', line)
  const cells = ends.map((end, at) => text.slice((walls[at - 1] ?? -1) + 1, at < walls.length ? end : undefined))
  return { line, cells: cells.map((cell) => cell.join('').trim()) }
}

/** Reads what psql prints by default. None of `lines` may be blank. */
export function readPsql(lines: Line[], ruleAt: number): Grid {
  const [header, rule] = [lines[ruleAt - 1], lines[ruleAt]]
  if (!header || !rule) throw new GridError('there was no table')
  const below = lines.slice(ruleAt + 1)
  const second = below.find(({ text }) => RULE.test(text))
  if (second) throw new GridError(SECOND_TABLE, second)
  const footer = below.find(({ text }) => FOOTER.test(text))
  const body = footer ? below.slice(0, below.indexOf(footer)) : below
  const rows = body.map((line) => readRow(line, rule.text))
  // A row of one empty cell is a blank line, which the count in the footer gives away.
  if (footer && Number(FOOTER.exec(footer.text)?.[1]) !== rows.length)
    throw new GridError(`does not agree with the ${rows.length} that can be read`, footer)
  return { header: readRow(header, rule.text), rows }
}
