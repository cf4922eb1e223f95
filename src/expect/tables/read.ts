import { isBlank, linesOf } from '../output/text.ts'
import { readAligned } from './aligned.ts'
import { isBoxRow, readBoxed } from './boxed.ts'
import { GridError, SECOND_TABLE, type Grid } from './grid.ts'
import { psqlRuleIn, readPsql } from './psql.ts'

/** Every row is held in memory, at a few hundred bytes each. */
const MOST_TABLE_LINES = 2_000_000

/** Reads the one table in the output. `columns` help to find the header among sentences. @throws GridError */
export function readGrid(output: string, columns: string[]): Grid {
  const filled = linesOf(output).filter(({ text }) => !isBlank(text))
  const lines = [...filled.take(MOST_TABLE_LINES + 1)]
  if (lines.length > MOST_TABLE_LINES) throw new GridError(`the output has more than ${MOST_TABLE_LINES} lines`)
  const ruleAt = psqlRuleIn(lines)
  const grid =
    ruleAt >= 0 ? readPsql(lines, ruleAt) : lines.some(isBoxRow) ? readBoxed(lines) : readAligned(lines, columns)
  const again = grid.rows.find(({ cells }) => cells.every((cell, at) => cell === grid.header.cells[at]))
  if (again) throw new GridError(SECOND_TABLE, again.line)
  return grid
}
