// The values that a CEL expression works on: how JSON and tables become them, how they compare, and how a message shows them.
import { Optional } from '@marcbachmann/cel-js'
import { isInteger, parse, stringify } from 'lossless-json'
import { clip, quote } from '../output/shown.ts'
import { collapse, isBlank } from '../output/text.ts'
import { GridError, type Row } from '../tables/grid.ts'
import { readGrid } from '../tables/read.ts'
import { Quantity } from './quantity.ts'
import { Duration, Timestamp } from './time.ts'

/** A message may show several values. */
const WIDEST_VALUE = 160
/** No more than this many items of a list or a map could be seen within that width. */
const MOST_ITEMS_SHOWN = 40
const RULE = /^(?=.*[-=─]{2})[ \t|:+=\u2500-\u257f-]+$/m
const CAPITALS = /^[A-Z][A-Z _%()/.-]*$/
const PRIMITIVES: Record<string, string> = { string: 'string', bigint: 'int', number: 'double', boolean: 'bool' }
const KINDS: Record<string, string> = {
  string: 'text',
  int: 'a number',
  uint: 'a number',
  double: 'a number',
  null: 'null',
  bytes: 'bytes',
  optional: 'an optional',
  Quantity: 'a quantity',
}

/** An object becomes a Map, since the library would take a key such as "constructor" for its type. */
export function fromJson(text: string): unknown {
  const toMap = (_: string, value: unknown): unknown =>
    typeof value === 'object' && value !== null && !Array.isArray(value) ? new Map(Object.entries(value)) : value
  return parse(text, toMap, (digits) => (isInteger(digits) ? BigInt(digits) : finite(Number(digits))))
}

export function fromLines(text: string): string[] {
  return text.split(/\r?\n/).filter((line) => !isBlank(line))
}

/** A line with nothing under it may as well be a row whose header was left out, or an error. */
function isSurelyHeader({ cells }: Row, text: string, columns: string[]): boolean {
  if (RULE.test(text)) return true
  if (columns.length) return cells.some((cell) => columns.includes(collapse(cell)))
  return cells.length > 1 && cells.every((cell) => CAPITALS.test(cell))
}

/** `columns` are those that may be asked for. They help to find the header among sentences. */
export function fromTable(text: string, columns: string[]): Map<string, string>[] {
  const { header, rows } = readGrid(text, columns)
  if (!rows.length && !isSurelyHeader(header, text, columns))
    throw new GridError('has no rows under it, and is not a header with the columns that are read', header.line)
  if (!columns.length && header.cells.some((cell) => /^\d|^[a-z][\w.]*-\w*\d/.test(cell)))
    throw new GridError(
      'looks like a row, where a header should be. Count lines if the command prints none',
      header.line,
    )
  const names = header.cells.map(collapse)
  const isTwice = (name: string): boolean => names.indexOf(name) !== names.lastIndexOf(name)
  if (columns.some(isTwice)) throw new GridError('has two columns of one name', header.line)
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

/** The name that a value's type has in a signature. */
export function typeOf(value: unknown): string {
  if (typeof value !== 'object') return PRIMITIVES[typeof value] ?? typeof value
  if (value === null) return 'null'
  if (Array.isArray(value)) return 'list'
  if (value instanceof Map) return 'map'
  if (value instanceof Timestamp) return 'timestamp'
  if (value instanceof Duration) return 'duration'
  if (value instanceof Quantity) return 'Quantity'
  if (value instanceof Uint8Array) return 'bytes'
  if (value instanceof Optional) return 'optional'
  return withoutWrapper(value) === value ? 'type' : 'uint'
}

export function kindOf(value: unknown): string {
  const type = typeOf(value)
  return KINDS[type] ?? `a ${type}`
}

/** The number by which values of this kind are ordered, if they have one. */
export function magnitudeOf(value: unknown): number | bigint | undefined {
  if (value instanceof Timestamp || value instanceof Duration || value instanceof Quantity) return value.nanos
  const bare = typeof value === 'boolean' ? Number(value) : withoutWrapper(value)
  return typeof bare === 'number' || typeof bare === 'bigint' ? bare : undefined
}

/** Standard CEL calls values of two kinds unequal, which would let `"0" != 0` pass. Here that is an error. */
export function requireComparable(one: unknown, other: unknown): void {
  if (kindOf(one) !== kindOf(other) || one instanceof Optional)
    throw new Error(`it compares ${kindOf(one)} with ${kindOf(other)}: ${show(one)} and ${show(other)}`)
  const hasFraction = typeof one === 'number' || typeof other === 'number'
  if (hasFraction && Number(one) === Number(other) && identityOf(one) !== identityOf(other))
    throw new Error(`${show(one)} and ${show(other)} differ by less than a double can hold`)
}

export function areEqual(one: unknown, other: unknown): boolean {
  if (typeof one === 'string' && typeof other === 'string') return one === other
  requireComparable(one, other)
  if (Array.isArray(one) && Array.isArray(other)) return areEqual(new Map(one.entries()), new Map(other.entries()))
  if (one instanceof Map && other instanceof Map) {
    const same = [...one].filter(([key, value]) => other.has(key) && areEqual(value, other.get(key)))
    return same.length === one.size && one.size === other.size
  }
  return one === other || identityOf(one) === identityOf(other)
}

/** A number finds its entry in a map whether it is written `1`, `1u` or `1.0`. */
export function asKey(value: unknown): unknown {
  return Number.isInteger(value) ? BigInt(value as number) : withoutWrapper(value)
}

/** Text that two values share exactly if they are equal. */
export function identityOf(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(identityOf).join()}]`
  if (value instanceof Uint8Array) return value.join()
  if (value instanceof Map) return `{${[...value].map(identityOf).sort().join()}}`
  return typeof value === 'string' ? JSON.stringify(value) : String(asKey(value))
}

export function mapOf(entries: unknown[][]): Map<unknown, unknown> {
  const map = new Map<unknown, unknown>()
  for (const [key, value] of entries) {
    if (!['string', 'int', 'uint', 'bool'].includes(typeOf(key))) throw new Error(`${show(key)} cannot be a key`)
    if (map.has(asKey(key))) throw new Error(`a map has the key ${show(key)} twice`)
    map.set(asKey(key), value)
  }
  return map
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
  if (magnitudeOf(value) !== undefined) return clip(String(value), WIDEST_VALUE)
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
