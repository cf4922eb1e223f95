// Proposes an `expect` block from one sample of good output. It is a start for the author, who knows what matters.
import type { Expectation } from '../plan/plan.ts'
import { literal } from '../plan/template.ts'
import { judge } from './judge.ts'
import { numberIn } from './output/numbers.ts'
import { cleanOutput, collapse } from './output/text.ts'
import { GridError, hasColumns } from './tables/grid.ts'
import { readGrid } from './tables/read.ts'
import { leaveOpen } from './volatile.ts'

export type Proposal = Pick<Expectation, 'mode' | 'body'>
type Values = Record<string, string>
type Json = null | boolean | number | string | Json[] | { [key: string]: Json }
type Fact = [path: string[], value: string | boolean]

/** A longer block says more than its author will read, and breaks on more harmless changes. */
const MOST_LINES = 4
const LONGEST_LINE = 200
/** A shorter value turns up in output by chance. */
const SHORTEST_VALUE = 2
const ABOUT_HEALTH = /health|ready|status|state|phase|active|running|succe|complete|done|\bok\b|error|result|version/i

/** Names each value that stands in the text as a whole word, and leaves times and ids open. */
function generalise(text: string, values: Values): string {
  const named = Object.entries(values)
    .filter(([, value]) => value.length >= SHORTEST_VALUE && !/^(true|false|\d\d?)$|\n/.test(value))
    .sort(([, a], [, b]) => b.length - a.length)
  for (const [name, value] of named) {
    const at = text.indexOf(value)
    const [before, after] = [text.slice(0, at), text.slice(at + value.length)]
    if (at >= 0 && !/[^\Wv]$|\wv$/.test(before) && !/^\.?\w/.test(after))
      return `${generalise(before, values)}\${${name}}${generalise(after, values)}`
  }
  return literal(leaveOpen(text))
}

function isTelling(pattern: string): boolean {
  return /\p{L}{2}|\d/u.test(pattern) && pattern.length <= LONGEST_LINE
}

/** Keeps those that speak of health or of a value, if there are any, in their order. */
function mostTelling<T>(all: T[], textOf: (each: T) => string): T[] {
  const preferred = all.filter((each) => ABOUT_HEALTH.test(textOf(each)) || textOf(each).includes('${'))
  return preferred.length && all.length > MOST_LINES ? preferred.slice(0, MOST_LINES) : all.slice(-MOST_LINES)
}

function* asLines(text: string, values: Values): Generator<Proposal> {
  const lines = text.split('\n').filter((line) => line.length <= 10 * LONGEST_LINE)
  const patterns = lines
    .slice(-1000)
    .map((line) => generalise(collapse(line.trim()), values))
    .filter(isTelling)
  yield { mode: 'lines', body: mostTelling(patterns, String).join('\n') }
}

function* asTable(text: string, values: Values): Generator<Proposal> {
  const [first = ''] = text.split('\n')
  if (!/^\s*[+|┌]|^\S.*\|/.test(first) && !(hasColumns(first) && /^\s*[A-Z][^:]*$/.test(first))) return
  try {
    const { header, rows } = readGrid(text, [])
    const rules = header.cells.flatMap((column, at) => {
      const [pattern = '', other] = new Set(rows.map(({ cells }) => generalise(cells[at] ?? '', values)))
      return other === undefined && isTelling(pattern) ? `${literal(column)}: ${pattern}` : []
    })
    yield { mode: 'table', body: mostTelling(rules, String).join('\n') }
  } catch (error) {
    if (!(error instanceof GridError)) throw error
  }
}

/** The texts and flags of an object that are likely to stay as they are. Numbers are mostly counts and ids. */
function factsIn(value: Json, values: Values, path: string[] = []): Fact[] {
  if (typeof value === 'boolean') return [[path, value]]
  if (typeof value === 'string') {
    const text = generalise(value, values)
    return isTelling(text) && !text.includes('...') ? [[path, text]] : []
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value) || path.length > MOST_LINES) return []
  return Object.entries(value).flatMap(([key, inner]) => factsIn(inner, values, [...path, key]))
}

function* asJson(text: string, values: Values): Generator<Proposal> {
  let document: Json
  try {
    document = JSON.parse(text) as Json
  } catch {
    return
  }
  if (typeof document !== 'object' || document === null) return
  const pathOf = (keys: string[]): string =>
    keys.map((key) => (/^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`)).join('')
  const lists: [string[], Json][] = [
    [[], document],
    ...Object.entries(document).map(([key, inner]): [string[], Json] => [[key], inner]),
  ]
  for (const [keys, list] of lists) {
    if (!Array.isArray(list) || (keys.length && list.length < 2)) continue
    const [first = [], ...others] = list.map((item) => factsIn(item, values))
    const shared = first.filter((fact) =>
      others.every((facts) => facts.some((other) => String(other) === String(fact))),
    )
    const lines = mostTelling(shared, String).map(([path, value]) => {
      const sum = String(value)
        .split(/\$\{(\w+)\}/)
        .flatMap((piece, index) => (index % 2 ? `vars.${piece}` : piece ? JSON.stringify(piece) : []))
      return `json${pathOf(keys)}.all(each, each${pathOf(path)} == ${typeof value === 'boolean' ? value : sum.join(' + ')})`
    })
    yield { mode: 'cel', body: lines.join('\n') }
  }
  const subset: Record<string, unknown> = Object.create(null)
  for (const [path, value] of mostTelling(factsIn(document, values), String)) {
    const holder = path
      .slice(0, -1)
      .reduce((outer, key) => (outer[key] ??= Object.create(null)) as typeof subset, subset)
    holder[path.at(-1) ?? ''] = value
  }
  if (Object.keys(subset).length) yield { mode: 'json', body: JSON.stringify(subset, undefined, 2) }
}

/** Returns the first block that holds for this output and fails on none, if there is one. */
export function propose(output: string, values: Values): Proposal | undefined {
  const text = cleanOutput(output).trim()
  const holds = (proposal: Proposal, stdout: string): boolean => {
    const expectation = { ...proposal, stream: 'stdout', allowEmpty: false, names: Object.keys(values) } as Expectation
    return judge(expectation, { stdout, stderr: '', both: stdout }, (name) => values[name]).ok
  }
  const number = leaveOpen(text) === text ? numberIn(text) : undefined
  const candidates: Proposal[] = [
    ...(number === undefined ? [] : [{ mode: 'number' as const, body: `== ${number}` }]),
    ...asJson(text, values),
    ...asTable(text, values),
    ...asLines(text, values),
  ]
  return candidates.find((each) => each.body !== '' && holds(each, output) && !holds(each, ''))
}

/** Returns a block that finds the names of a listing in any layout and order. */
export function proposeNames(output: string, values: Values): Proposal | undefined {
  const names = cleanOutput(output)
    .split(/\s+/)
    .filter((name) => /^\w[\w.-]*$/.test(name) && !name.includes('...') && generalise(name, values) === name)
  const patterns = names.slice(-MOST_LINES).map((name) => String.raw`(^|\s)${name.replaceAll('.', '\\.')}(\s|$)`)
  return patterns.length ? { mode: 'regex', body: patterns.join('\n') } : undefined
}

/** The words that follow a fence's backticks. */
export function infoOf({ mode }: Proposal): string {
  return mode === 'lines' ? 'expect' : `expect ${mode}`
}
