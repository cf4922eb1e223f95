// The functions and operators that Stepgate works out itself, by signature. One with a result type is an addition to CEL.
// One without replaces the library's, whose answer is misleading or differs from the specification's.
import { isInRange, parseRange, versionsIn } from '../output/versions.ts'
import { matches } from './pattern.ts'
import { isQuantity, ONE, parseQuantity, Quantity } from './quantity.ts'
import { order } from './ordering.ts'
import { Duration, parseDuration, parseTimestamp, Timestamp, UNITS } from './time.ts'
import { areEqual, fromJson, fromLines, identityOf, magnitudeOf, show } from './values.ts'

type Overloads = Record<string, (...operands: never[]) => unknown>

export const HOW_TO_DIVIDE = 'Write double(a) / double(b), or (a - a % b) / b to round down'

const CLOCK_FIELDS: Record<string, (date: Date) => number> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDate: (date) => date.getUTCDate(),
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDayOfWeek: (date) => date.getUTCDay(),
  getDayOfYear: (date) => (Number(date) - new Date(date).setUTCMonth(0, 1)) / 86_400_000,
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
}

const TIMES: Overloads = {
  'timestamp(string)': parseTimestamp,
  'timestamp(int)': (seconds: bigint) => new Timestamp(seconds * UNITS.s),
  'duration(string)': parseDuration,
  'int(google.protobuf.Timestamp): int': (time: Timestamp) => time.seconds,
  'string(google.protobuf.Timestamp): string': String,
  'timestamp - timestamp': (one: Timestamp, other: Timestamp) => new Duration(one.nanos - other.nanos),
  'timestamp - duration': (time: Timestamp, { nanos }: Duration) => new Timestamp(time.nanos - nanos),
  'timestamp + duration': (time: Timestamp, { nanos }: Duration) => new Timestamp(time.nanos + nanos),
  'duration + timestamp': ({ nanos }: Duration, time: Timestamp) => new Timestamp(time.nanos + nanos),
  'duration + duration': (one: Duration, other: Duration) => new Duration(one.nanos + other.nanos),
  'duration - duration': (one: Duration, other: Duration) => new Duration(one.nanos - other.nanos),
  'duration.getHours()': ({ nanos }: Duration) => nanos / UNITS.h,
  'duration.getMinutes()': ({ nanos }: Duration) => nanos / UNITS.m,
  'duration.getSeconds()': ({ nanos }: Duration) => nanos / UNITS.s,
  'duration.getMilliseconds()': ({ nanos }: Duration) => {
    // The specification gives the part below a second, and Kubernetes the whole duration.
    if (nanos / UNITS.s === 0n) return nanos / UNITS.ms
    throw new Error('getMilliseconds() has two meanings for a second or more. Compare with a duration("1500ms")')
  },
  ...Object.fromEntries(
    Object.entries(CLOCK_FIELDS).flatMap(([name, read]) => {
      const field = (time: Timestamp, zone?: string): bigint => BigInt(read(time.inZone(zone)))
      return ['', 'string'].map((zone) => [`timestamp.${name}(${zone})`, field])
    }),
  ),
}

const QUANTITIES: Overloads = {
  'quantity(string): Quantity': parseQuantity,
  'isQuantity(string): bool': isQuantity,
  'Quantity.isGreaterThan(Quantity): bool': (one: Quantity, other: Quantity) => order(one, other) > 0,
  'Quantity.isLessThan(Quantity): bool': (one: Quantity, other: Quantity) => order(one, other) < 0,
  'Quantity.compareTo(Quantity): int': (one: Quantity, other: Quantity) => BigInt(order(one, other)),
  'Quantity.add(Quantity): Quantity': (one: Quantity, other: Quantity) => new Quantity(one.nanos + other.nanos),
  'Quantity.sub(Quantity): Quantity': (one: Quantity, other: Quantity) => new Quantity(one.nanos - other.nanos),
  'Quantity.add(int): Quantity': ({ nanos }: Quantity, units: bigint) => new Quantity(nanos + units * ONE),
  'Quantity.sub(int): Quantity': ({ nanos }: Quantity, units: bigint) => new Quantity(nanos - units * ONE),
  'Quantity.sign(): int': ({ nanos }: Quantity) => BigInt(Math.sign(Number(nanos))),
  'Quantity.isInteger(): bool': ({ nanos }: Quantity) => nanos % ONE === 0n && fitsInt(nanos / ONE),
  'Quantity.asApproximateFloat(): double': (quantity: Quantity) => Number(String(quantity)),
  'Quantity.asInteger(): int': (quantity: Quantity) => {
    if (quantity.nanos % ONE === 0n) return asInt(quantity.nanos / ONE)
    throw new Error(`${show(quantity)} is not a whole number. Use asApproximateFloat()`)
  },
}

const NUMBERS: Overloads = {
  '-int': (number: bigint) => asInt(-number),
  'int / int': (one: bigint, other: bigint) => asInt(one / divisorOf(one, other)),
  // A double at the very edge of the range may have been rounded into it.
  'int(double)': (number: number) => BigInt(Math.sign(number)) * asInt(BigInt(Math.trunc(Math.abs(number)))),
}

/** CEL counts the characters of a text, and JavaScript the halves of some. */
const TEXTS: Overloads = {
  'string.matches(string)': matches,
  'string.lowerAscii()': (text: string) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()),
  'string.upperAscii()': (text: string) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase()),
  'string.trim()': trim,
  'string.indexOf(string)': (text: string, sought: string) => positionIn(text, text.indexOf(sought)),
  'string.lastIndexOf(string)': (text: string, sought: string) => positionIn(text, text.lastIndexOf(sought)),
  'string.indexOf(string, int)': (text: string, sought: string, from: bigint) =>
    positionIn(text, text.indexOf(sought, offsetIn(text, from))),
  'string.lastIndexOf(string, int)': (text: string, sought: string, from: bigint) =>
    positionIn(text, text.lastIndexOf(sought, offsetIn(text, from))),
  'string.substring(int)': (text: string, start: bigint) => text.slice(offsetIn(text, start)),
  'string.substring(int, int)': (text: string, start: bigint, end: bigint) => {
    if (end < start) throw new Error(`substring() cannot end at ${end}, before its start at ${start}`)
    return text.slice(offsetIn(text, start), offsetIn(text, end))
  },
  'string.split(string)': split,
  'string.split(string, int)': split,
  'string.replace(string, string): string': replace,
  'string.replace(string, string, int): string': replace,
  'string(bytes)': decode,
  'bytes.string()': decode,
  'bytes.json()': (bytes: Uint8Array) => fromJson(decode(bytes)),
  'satisfies(string, string): bool': satisfies,
  'fromJson(string): dyn': fromJson,
  'fromLines(string): list<string>': fromLines,
}

const LISTS: Overloads = {
  'list.distinct(): list': distinct,
  'list.max(): dyn': (items: unknown[]) => extremeOf(items, 1),
  'list.min(): dyn': (items: unknown[]) => extremeOf(items, -1),
  'list.sum(): dyn': sum,
}

export const OVERLOADS: Overloads = { ...TIMES, ...QUANTITIES, ...NUMBERS, ...TEXTS, ...LISTS }

function fitsInt(number: bigint): boolean {
  return BigInt.asIntN(64, number) === number
}

function asInt(number: bigint): bigint {
  if (fitsInt(number)) return number
  throw new Error(`${number} is too large for an int`)
}

/** CEL drops the remainder, so that 9 of 10 would be a share of 0. */
export function divisorOf(one: bigint, other: bigint): bigint {
  if (other === 0n) throw new Error(`it divides ${one} by 0`)
  if (one % other === 0n) return other
  throw new Error(`${one} / ${other} leaves a remainder, which integers would drop. ${HOW_TO_DIVIDE}`)
}

function trim(text: string): string {
  let [start, end] = [0, text.length]
  const isSpace = (at: number): boolean => /\p{White_Space}/u.test(text.charAt(at))
  while (isSpace(start)) start++
  while (end > start && isSpace(end - 1)) end--
  return text.slice(start, end)
}

function positionIn(text: string, offset: number): bigint {
  const pairs = text.slice(0, Math.max(0, offset)).match(/[^\0-\uffff]/gu) ?? []
  return BigInt(offset - pairs.length)
}

function offsetIn(text: string, position: bigint): number {
  let offset = 0
  for (let left = Number(position); left > 0 && offset <= text.length; left--)
    offset += (text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1
  if (position < 0 || offset > text.length) throw new Error(`${show(text)} has no position ${position}`)
  return offset
}

function split(text: string, separator: string, most = -1n): string[] {
  const parts = separator ? text.split(separator) : [...text]
  if (most < 0 || parts.length <= most) return parts
  const last = Number(most) - 1
  return most === 0n ? [] : [...parts.slice(0, last), parts.slice(last).join(separator)]
}

function replace(text: string, old: string, replacement: string, most = -1n): string {
  return split(text, old, most < 0 ? most : most + 1n).join(replacement)
}

function decode(bytes: Uint8Array): string {
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes)
}

function satisfies(text: string, range: string): boolean {
  const [version, another] = versionsIn(text)
  // An answer of false would let `!satisfies(…)` pass, and a condition skip its step.
  if (!version || another) throw new Error(`${show(text)} does not hold exactly one version`)
  const answer = isInRange(version, parseRange(range))
  if (typeof answer === 'boolean') return answer
  throw new Error(`it cannot be told whether ${show(range)} is meant to take ${answer.doubt}`)
}

function distinct(items: unknown[]): unknown[] {
  const firsts = new Map<string, unknown>()
  for (const item of items) {
    // This throws where the list mixes kinds, whose items would all count as different.
    areEqual(items[0], item)
    const identity = identityOf(item)
    if (!firsts.has(identity)) firsts.set(identity, item)
  }
  return [...firsts.values()]
}

function extremeOf(items: unknown[], direction: number): unknown {
  if (!items.length) throw new Error(`an empty list has no ${direction > 0 ? 'greatest' : 'least'} item`)
  return items.reduce((extreme, item) => (order(item, extreme) === direction ? item : extreme), items[0])
}

function sum(items: unknown[]): unknown {
  const total = (): bigint => items.reduce((all: bigint, item) => all + (magnitudeOf(item) as bigint), 0n)
  if (items.every((item) => typeof item === 'bigint')) return asInt(total())
  if (items.every((item) => item instanceof Duration)) return new Duration(total())
  if (items.every((item) => item instanceof Quantity)) return new Quantity(total())
  // JSON writes 1.0 as 1, so a list of fractions may hold integers.
  if (items.every((item) => typeof item === 'bigint' || typeof item === 'number'))
    return items.reduce((all: number, item) => all + Number(item), 0)
  throw new Error(`sum() adds numbers, durations or quantities, and is given ${show(items)}`)
}
