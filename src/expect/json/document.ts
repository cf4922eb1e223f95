// Checks that a text is one JSON document, in which no key has two different values.
import { splitNumber } from 'lossless-json'
import { endOfValue, itemsAt, keysAt, scalarAt, skipBlanks, stringAt, unexpected, valueAfter } from './syntax.ts'
import { quote } from '../output/shown.ts'

/** A map of millions of keys takes ten times the memory of their text, so a larger object is checked in parts. */
const KEYS_AT_ONCE = 1000
const NUMBER = /^[-\d]/

/** Gives `100`, `100.0` and `1e2` the same spelling, with no rounding. */
function canonical(number: string): string {
  const { sign, digits, exponent } = splitNumber(number)
  return `${sign}${digits}e${exponent}`
}

/** Each argument is the JSON text of a string, a number, `true`, `false` or `null`. */
export function isSameScalar(one: string, other: string): boolean {
  if (one === other) return true
  if (one[0] === '"' && other[0] === '"') return stringAt(one, 0) === stringAt(other, 0)
  return NUMBER.test(one) && NUMBER.test(other) && canonical(one) === canonical(other)
}

function hashOf(key: string): number {
  let hash = 0
  for (let index = 0; index < key.length; index++) hash = Math.imul(hash ^ key.charCodeAt(index), 0x01000193)
  return hash >>> 1
}

/** Splits the offsets of keys into parts. Equal keys fall into the same part, in the order of the text. */
function* inParts(text: string, keys: number[]): Generator<Iterable<number>> {
  const count = Math.ceil(keys.length / KEYS_AT_ONCE)
  if (count < 2) return yield keys
  // Each part is a chain of indexes, since arrays that grow would take several times the memory.
  const firsts = new Int32Array(count).fill(-1)
  const nexts = new Int32Array(keys.length)
  for (let index = keys.length - 1; index >= 0; index--) {
    const part = hashOf(stringAt(text, keys[index] ?? 0)) % count
    nexts[index] = firsts[part] ?? -1
    firsts[part] = index
  }
  function* chainFrom(first: number): Generator<number> {
    for (let index = first; index >= 0; index = nexts[index] ?? -1) yield keys[index] ?? 0
  }
  for (const first of firsts) yield chainFrom(first)
}

/** `one` and `other` are the offsets of two objects, and `other` must be the later. */
function isSameObject(text: string, one: number, other: number): boolean {
  const both = [...keysAt(text, one)]
  for (const key of keysAt(text, other)) both.push(key)
  for (const keys of inParts(text, both)) {
    const [first, second] = [new Map<string, number>(), new Map<string, number>()]
    for (const key of keys) (key < other ? first : second).set(stringAt(text, key), valueAfter(text, key))
    if (first.size !== second.size) return false
    for (const [name, value] of first) if (!isSameValue(text, value, second.get(name))) return false
  }
  return true
}

function isSameArray(text: string, one: number, other: number): boolean {
  const others = itemsAt(text, other)
  for (const item of itemsAt(text, one)) if (!isSameValue(text, item, others.next().value)) return false
  return others.next().done === true
}

function isSameValue(text: string, one: number, other: number | undefined): boolean {
  if (other === undefined) return false
  const signs = `${text[one]}${text[other]}`
  if (!/[[{]/.test(signs)) return isSameScalar(scalarAt(text, one), scalarAt(text, other))
  if (text.startsWith(text.slice(one, endOfValue(text, one)), other)) return true
  return signs === '[[' ? isSameArray(text, one, other) : signs === '{{' && isSameObject(text, one, other)
}

function checkKeys(text: string, keys: number[]): void {
  if (keys.length < 2) return
  for (const part of inParts(text, keys)) {
    const latest = new Map<string, number>()
    for (const key of part) {
      const name = stringAt(text, key)
      const earlier = latest.get(name)
      if (earlier !== undefined && !isSameValue(text, valueAfter(text, earlier), valueAfter(text, key)))
        throw new SyntaxError(`duplicate key ${quote(name)} at position ${key} has another value`)
      latest.set(name, key)
    }
  }
}

/** Returns the offset at which the document's value starts. @throws SyntaxError */
export function checkJson(text: string): number {
  const start = skipBlanks(text, 0)
  const end = endOfValue(text, start, (keys) => checkKeys(text, keys))
  if (end < text.length) throw unexpected(text, end, 'nothing more')
  return start
}
