// CEL's operators and functions. They are the library's, with Stepgate's additions, and without the calls that mislead.
import { Environment, type ParseResult } from '@marcbachmann/cel-js'
import { isBlank } from '../output/text.ts'
import { parseRange, versionProblem, versionsIn } from '../output/versions.ts'
import { areEqual, finite, fromJson, fromTable, show } from './values.ts'

/** The library reads empty text as 0, and takes words such as "NaN" for numbers. */
const CONVERSIONS = new Map([
  ['int', /^[-+]?\d+$/],
  ['uint', /^\d+$/],
  ['double', /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i],
])
const SEARCHES = ['contains', 'startsWith', 'endsWith', 'matches', 'indexOf', 'lastIndexOf']
const ORDERINGS = ['<', '<=', '>', '>=']
const NUMBER_OR_VERSION = /^\s*v?[-+]?[\d.]+\s*[a-z%]*\s*$/i

let shared: Environment | undefined
const compiled = new Map<string, ParseResult>()

/** Setting the library up takes some milliseconds, which a runbook with no CEL does not pay. */
export function environment(): Environment {
  return (shared ??= new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
    .registerFunction('satisfies(string, string): bool', satisfies)
    .registerFunction('fromJson(string): dyn', fromJson)
    .registerFunction('fromTable(string): list<map<string, string>>', rowsOf)
    .registerFunction('fromLines(string): list<string>', fromLines)
    .registerFunction('list.distinct(): list', distinct)
    .registerFunction('list.max(): dyn', max)
    .registerVariable('operands', 'list'))
}

function satisfies(text: string, range: string): boolean {
  // An answer of false would let `!satisfies(…)` pass on text that holds no version.
  if (versionsIn(text).length !== 1) throw new Error(`${show(text)} does not hold exactly one version`)
  return versionProblem(text, [parseRange(range)]) === undefined
}

function rowsOf(text: string): Map<string, string>[] {
  if (isBlank(text)) throw new Error('fromTable() is given empty text, which is no table')
  return fromTable(text)
}

export function fromLines(text: string): string[] {
  return text.split(/\r?\n/).filter((line) => !isBlank(line))
}

function distinct(items: unknown[]): unknown[] {
  return items.filter((item, index) => items.findIndex((other) => areEqual(item, other)) === index)
}

function max(items: unknown[]): unknown {
  if (!items.length) throw new Error('an empty list has no greatest item')
  return items.reduce((greatest, item) => (apply('infix', '>', [item, greatest]) ? item : greatest))
}

function refuseMisleading(name: string, [first, second]: unknown[]): void {
  if (typeof first !== 'string') return
  if (CONVERSIONS.get(name)?.test(first) === false)
    throw new Error(`${show(first)} is not a number that ${name}() reads`)
  if (SEARCHES.includes(name) && second === '') throw new Error(`${name}() is given empty text, which any text holds`)
  if (
    ORDERINGS.includes(name) &&
    typeof second === 'string' &&
    [first, second].some((it) => NUMBER_OR_VERSION.test(it))
  )
    throw new Error(`it would order ${show(first)} and ${show(second)} as text. Use int(), double() or satisfies()`)
}

/** Has the library apply an operator, a function or a method to values that have been worked out already. */
export function apply(form: 'prefix' | 'infix' | 'call' | 'method', name: string, operands: unknown[]): unknown {
  refuseMisleading(name, operands)
  // The library refuses a time that has both nanoseconds and a zone, and keeps only milliseconds anyway.
  if (name === 'timestamp' && typeof operands[0] === 'string') operands[0] = operands[0].replace(/(?<=\.\d{3})\d+/, '')
  const [first, ...rest] = operands.map((_, index) => `operands[${index}]`)
  const text = {
    prefix: `${name}${first}`,
    infix: `${first} ${name} ${rest.join()}`,
    call: `${name}(${[first, ...rest].join()})`,
    method: `${first}.${name}(${rest.join()})`,
  }[form]
  const run = compiled.get(text) ?? environment().parse(text)
  compiled.set(text, run)
  return finite<unknown>(run({ operands }))
}
