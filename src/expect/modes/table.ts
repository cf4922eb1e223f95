import { fill, segmentsOf, ValueError, type Lookup } from '../../plan/template.ts'
import { GridError, type Grid } from '../tables/grid.ts'
import { readGrid } from '../tables/read.ts'
import { isBound, numberIn, readBound } from '../output/numbers.ts'
import type { ModeVerdict, Mode } from '../output/verdict.ts'
import { Pattern } from '../output/pattern.ts'
import { parseRange, versionProblem } from '../output/versions.ts'
import { Marks, quote, showChecks } from '../output/shown.ts'
import { collapse, isBlank, plural } from '../output/text.ts'

interface Rule {
  /** The line of the block, with its values filled in. */
  text: string
  column: string
  /** What each cell must hold, worded to follow "to be". */
  wanted: string
  /** Says what is wrong with a cell, if anything, in words that follow "saw". */
  problem: (cell: string) => string | undefined
}

function describeCell(cell: string): string {
  return cell === '' ? 'an empty cell' : quote(cell)
}

function readRule(line: string, lookup: Lookup): Rule {
  const spaced = line.search(/:(\s|$)/)
  const colon = spaced === -1 ? line.indexOf(':') : spaced
  if (colon < 1) throw new ValueError(`Expected "COLUMN: pattern", but found ${quote(line)}.`)
  const text = fill(line, lookup, 'refuse')
  const column = collapse(fill(line.slice(0, colon), lookup).trim())
  const written = line.slice(colon + 1).trim()
  if (/^semver(\s|$)/.test(written)) {
    const range = parseRange(fill(written.slice('semver'.length), lookup))
    const wanted = `a version that satisfies ${quote(range)}`
    return { text, column, wanted, problem: (cell) => versionProblem(cell, [range]) }
  }
  const [, comparison = ''] = /^number\b(.*)/.exec(written) ?? []
  if (isBound(comparison) || /^\s*=/.test(comparison)) {
    const bound = readBound(comparison, lookup)
    const holdsFor = (number: string | undefined): boolean => number !== undefined && bound.holdsFor(number)
    const problem = (cell: string): string | undefined => (holdsFor(numberIn(cell)) ? undefined : describeCell(cell))
    return { text, column, wanted: `a number ${bound.text}`, problem }
  }
  const pattern = new Pattern(segmentsOf(written, lookup, 'refuse'))
  const problem = (cell: string): string | undefined => (pattern.matches(cell) ? undefined : describeCell(cell))
  return { text, column, wanted: written === '' ? 'empty' : quote(pattern.text), problem }
}

function readRowCount(text: string): number {
  if (/^\d+$/.test(text.trim())) return Number(text)
  throw new ValueError(`Expected a whole number for rows=, but found ${quote(text)}.`)
}

/** Describes the first violation of the rule, and marks every line that violates it. */
function applyRule({ column, wanted, problem }: Rule, { header, rows }: Grid, marks: Marks): string | undefined {
  const names = header.cells.map(collapse)
  const at = names.indexOf(column)
  if (at === -1 || names.lastIndexOf(column) !== at) {
    marks.add(header.line.index, 'mismatch')
    return `Expected one column named ${quote(column)}, but the columns are ${quote(names.join(', '))}.`
  }
  let first: string | undefined
  rows.forEach(({ line, cells }, row) => {
    const found = problem(cells[at] ?? '')
    marks.add(line.index, found ? 'mismatch' : 'match')
    if (!found || first) return
    const name = at > 0 && cells[0] ? ` (${quote(cells[0])})` : ''
    first = `Expected ${quote(column)} to be ${wanted} in every row, but saw ${found} in row ${row + 1}${name}.`
  })
  return first
}

export const table: Mode = ({ body, rows }, lookup) => {
  const rules = body.split('\n').flatMap((line) => (isBlank(line) ? [] : readRule(line.trim(), lookup)))
  const count = rows === undefined ? undefined : readRowCount(fill(rows, lookup, 'refuse'))
  const size = count === undefined ? 'at least one row' : plural(count, 'row')
  const checks = [...rules.map(({ text }) => text), `(${size})`]
  const columns = rules.map(({ column }) => column)
  return (output): ModeVerdict => {
    const marks = new Marks()
    let grid: Grid
    try {
      grid = readGrid(output, columns)
    } catch (error) {
      if (!(error instanceof GridError)) throw error
      if (error.line) marks.add(error.line.index, 'mismatch')
      const message = `Expected one table, but ${error.message}.`
      return { ok: false, message, expected: showChecks(checks, () => undefined), seen: marks.show(output) }
    }
    const { length } = grid.rows
    const sizeHolds = count === undefined ? length > 0 : length === count
    const problems = [
      ...rules.map((rule) => applyRule(rule, grid, marks)),
      sizeHolds ? undefined : `Expected ${size}, but saw ${length}.`,
    ]
    const problem = problems.find(Boolean)
    return {
      ok: problem === undefined,
      message: problem ?? `The table has ${plural(length, 'row')}, as expected in every column checked.`,
      expected: showChecks(checks, (index) => problems[index] === undefined),
      seen: marks.show(output),
    }
  }
}
