import { isLosslessNumber, parse, stringify } from 'lossless-json'
import { hasLostBytes } from './bytes.ts'
import { MAX_ITEMS } from './limits.ts'
import { ValueError } from './template.ts'

/** `[::1]:2379` starts with a bracket, but is an address. */
const BRACKETED_ADDRESS = /^\[[\da-f]*:[\da-f:.]+(%\w+)?\]/i

function jsonItems(name: string, text: string): string[] {
  let list: unknown
  try {
    list = parse(text)
  } catch (error) {
    throw new ValueError(`${name} starts like JSON, but cannot be read as a JSON array: ${(error as Error).message}.`)
  }
  if (!Array.isArray(list)) throw new ValueError(`Expected ${name} to be lines or a JSON array, but found an object.`)
  return list.map((item: unknown, index) => {
    const spelt = typeof item === 'string' ? item : isLosslessNumber(item) ? item.value : (stringify(item) ?? '')
    if (item === null || spelt.trim() === '' || spelt.includes('\0')) {
      throw new ValueError(`Expected a value for item ${index + 1} of ${name}, but found ${JSON.stringify(item)}.`)
    }
    return spelt
  })
}

/** The items that `<Each>` goes through. @throws ValueError */
export function itemsOf(name: string, value: string): string[] {
  if (hasLostBytes(value))
    throw new ValueError(`${name} holds bytes that are not UTF-8, so its items would become other names.`)
  const items = readItems(name, value)
  if (items.length <= MAX_ITEMS) return items
  throw new ValueError(`Expected at most ${MAX_ITEMS} items in ${name}, but found ${items.length}.`)
}

function readItems(name: string, value: string): string[] {
  const text = value.trim()
  if (/^[[{]/.test(text) && !BRACKETED_ADDRESS.test(text)) return jsonItems(name, text)
  const lines = value.split(/\r?\n/).filter((line) => line.trim() !== '')
  // This is what `jq -r` prints for a field that is not there.
  if (lines.some((line) => line.trim() === 'null')) throw new ValueError(`Expected items in ${name}, but found null.`)
  return lines
}

/** What `collect` gives: a JSON object in the order of the items, with `null` where a pass left no value. */
export function collectedText(values: [item: string, value: string | undefined][]): string {
  return `{${values.map(([item, value]) => `${JSON.stringify(item)}:${JSON.stringify(value ?? null)}`).join(',')}}`
}
