// The values that a CEL expression works on: how JSON and tables become them, how they compare, and how a message shows them.
import { Optional } from '@marcbachmann/cel-js'
import { isInteger, parse, stringify } from 'lossless-json'
import { clip, quote } from '../output/shown.ts'
import { collapse } from '../output/text.ts'
import { GridError } from '../tables/grid.ts'
import { readGrid } from '../tables/read.ts'

/** A message may show several values. */
const WIDEST_VALUE = 160
/** No more than this many items of a list or a map could be seen within that width. */
const MOST_ITEMS_SHOWN = 40

/** An object becomes a Map, since the library would take a key such as "constructor" for its type. */
export function fromJson(text: string): unknown {
  const toMap = (_: string, value: unknown): unknown =>
    typeof value === 'object' && value !== null && !Array.isArray(value) ? new Map(Object.entries(value)) : value
  return parse(text, toMap, (digits) => (isInteger(digits) ? BigInt(digits) : finite(Number(digits))))
}

/** `columns` are those that may be asked for. They help to find the header among sentences. */
export function fromTable(text: string, columns?: string[]): Map<string, string>[] {
  const { header, rows } = readGrid(text, columns ?? [])
  const names = header.cells.map(collapse)
  const isTwice = (name: string): boolean => names.indexOf(name) !== names.lastIndexOf(name)
  if ((columns ?? names).some(isTwice)) throw new GridError('has two columns of one name', header.line)
  return rows.map(({ cells }) => new Map(names.map((name, at) => [name, cells[at] ?? ''])))
}

/** Every number differs from NaN, and is below infinity, so neither may take part in a comparison. */
export function finite<T>(value: T): T {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new Error(`${value} is not a finite number`)
  return value
}

/** The library's unsigned integers are objects around a bigint. */
function withoutWrapper(value: unknown): unknown {
  return value instanceof Object && typeof value.valueOf() === 'bigint' ? value.valueOf() : value
}

function isNumber(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint'
}

function kindOf(value: unknown): string {
  if (value === null) return 'null'
  if (isNumber(value)) return 'a number'
  if (typeof value === 'string') return 'text'
  if (typeof value === 'boolean') return 'a bool'
  if (Array.isArray(value)) return 'a list'
  if (value instanceof Optional) return 'an optional'
  return value instanceof Map ? 'a map' : `a ${(value as object).constructor.name.toLowerCase()}`
}

/** Standard CEL calls values of two kinds unequal, which would let `"0" != 0` pass. Here that is an error. */
export function areEqual(left: unknown, right: unknown): boolean {
  const [one, other] = [withoutWrapper(left), withoutWrapper(right)]
  if (kindOf(one) !== kindOf(other) || one instanceof Optional)
    throw new Error(`it compares ${kindOf(one)} with ${kindOf(other)}: ${show(one)} and ${show(other)}`)
  if (isNumber(one) && isNumber(other)) return one <= other && one >= other
  if (Array.isArray(one) && Array.isArray(other)) return areEqual(new Map(one.entries()), new Map(other.entries()))
  if (one instanceof Map && other instanceof Map) {
    const same = [...one].filter(([key, value]) => other.has(key) && areEqual(value, other.get(key)))
    return same.length === one.size && one.size === other.size
  }
  return one instanceof Date ? Number(one) === Number(other) : String(one) === String(other)
}

function toPlain(value: unknown): unknown {
  if (value instanceof Optional) return value.hasValue() ? toPlain(value.value()) : '(missing)'
  if (Array.isArray(value)) return value.slice(0, MOST_ITEMS_SHOWN).map(toPlain)
  if (!(value instanceof Map)) return value instanceof Object ? String(withoutWrapper(value)) : value
  return Object.fromEntries(
    value
      .entries()
      .take(MOST_ITEMS_SHOWN)
      .map(([key, item]) => [key, toPlain(item)]),
  )
}

export function show(value: unknown): string {
  if (value instanceof Date) return value.toISOString()
  if (value instanceof Optional) return value.hasValue() ? show(value.value()) : 'missing'
  return typeof value === 'string' ? quote(value) : clip(stringify(toPlain(value)) ?? '', WIDEST_VALUE)
}

/** What to call an item of a list: its `metadata.name`, its name, its first text, or else its position. */
export function nameOfItem(item: unknown, index: number): string {
  if (!(item instanceof Map)) return show(item)
  const metadata: unknown = item.get('metadata')
  const path = metadata instanceof Map && metadata.has('name') ? [metadata.get('namespace'), metadata.get('name')] : []
  const texts = [...item].filter(([, value]) => typeof value === 'string' && value !== '')
  const [, text] = texts.find(([key]) => /^name$/i.test(String(key))) ?? texts[0] ?? []
  const name = path.length ? path.filter(Boolean).join('/') : (text as string | undefined)
  return name === undefined ? `item ${index + 1}` : quote(name)
}
