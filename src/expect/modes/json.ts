import { LosslessNumber, parse } from 'lossless-json'
import { segmentsOf, ValueError, type Lookup } from '../../plan/template.ts'
import { checkJson, isSameScalar } from '../json/document.ts'
import { itemsAt, keysAt, scalarAt, stringAt, valueAfter } from '../json/syntax.ts'
import type { Mode } from '../output/verdict.ts'
import { clip, describeOutput, Marks, showChecks, WIDEST_LINE } from '../output/shown.ts'
import { isBlank, plural } from '../output/text.ts'

/** A message quotes two values and a path. */
const WIDEST_VALUE = 120

interface Comparison {
  path: string
  wanted: string
  seen: string
  held: boolean
}

/** A value between quotes is escaped, so that it stays one string. Elsewhere it is JSON itself. */
export function fillJson(body: string, lookup: Lookup): string {
  let inString = false
  const parts = segmentsOf(body, lookup, 'refuse').map(({ text, isValue }) => {
    if (isValue) return inString ? JSON.stringify(text).slice(1, -1) : text
    for (const [token] of text.matchAll(/\\.|"/g)) if (token === '"') inString = !inString
    return text
  })
  return parts.join('')
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof LosslessNumber)
}

function describeArray(length: number): string {
  return `an array of ${plural(length, 'item')}`
}

function describe(wanted: unknown): string {
  if (wanted instanceof LosslessNumber) return wanted.value
  if (Array.isArray(wanted)) return describeArray(wanted.length)
  return isObject(wanted) ? 'an object' : JSON.stringify(wanted)
}

/** Compares the block with the value that starts at `at`. No part of the output is built unless the block names it. */
function compare(wanted: unknown, output: string, at: number | undefined, path: string): Comparison[] {
  const whole = (seen: string, held: boolean): Comparison[] => [
    { path: path || '.', wanted: describe(wanted), seen, held },
  ]
  if (at === undefined) return whole('no such key', false)
  if (output[at] === '[') {
    const items: unknown[] = Array.isArray(wanted) ? wanted : []
    const starts: number[] = []
    let length = 0
    for (const start of itemsAt(output, at)) if (length++ < items.length) starts.push(start)
    const held = Array.isArray(wanted) && length === items.length
    if (!held || length === 0) return whole(describeArray(length), held)
    return items.flatMap((item, index) => compare(item, output, starts[index], `${path}[${index}]`))
  }
  if (output[at] === '{') {
    if (!isObject(wanted) || Object.keys(wanted).length === 0) return whole('an object', isObject(wanted))
    const starts = new Map<string, number>()
    for (const start of keysAt(output, at)) {
      const key = stringAt(output, start)
      if (Object.hasOwn(wanted, key)) starts.set(key, valueAfter(output, start))
    }
    return Object.entries(wanted).flatMap(([key, value]) =>
      compare(value, output, starts.get(key), `${path}.${/^\w+$/.test(key) ? key : JSON.stringify(key)}`),
    )
  }
  const seen = scalarAt(output, at)
  const isScalar = !isObject(wanted) && !Array.isArray(wanted)
  const shown = output[at] === '"' ? JSON.stringify(stringAt(output, at).slice(0, WIDEST_LINE)) : seen
  return whole(clip(shown), isScalar && isSameScalar(describe(wanted), seen))
}

export const json: Mode = ({ body }, lookup) => {
  const text = fillJson(body, lookup)
  let wanted: unknown
  try {
    wanted = parse(text)
  } catch (error) {
    throw new ValueError(`Expected JSON in the block: ${clip((error as Error).message, WIDEST_VALUE)}.`)
  }
  return (output) => {
    let start: number
    try {
      start = checkJson(output)
    } catch (error) {
      const reason = isBlank(output) ? '' : ` (${clip((error as Error).message, WIDEST_VALUE)})`
      const message = `Expected JSON, but ${describeOutput(output)}${reason}.`
      return { ok: false, message, expected: new Marks().show(text), seen: new Marks().show(output) }
    }
    const comparisons = compare(wanted, output, start, '')
    const wrong = comparisons.find(({ held }) => !held)
    const [what, where, found] = [wrong?.wanted, wrong?.path, wrong?.seen].map((part) => clip(part ?? '', WIDEST_VALUE))
    const side = (name: 'wanted' | 'seen'): string[] => comparisons.map((each) => `${each.path}: ${each[name]}`)
    const held = (index: number): boolean | undefined => comparisons[index]?.held
    return {
      ok: !wrong,
      message: wrong
        ? `Expected ${what}${where === '.' ? '' : ` at ${where}`}, but saw ${found}.`
        : 'The output contains the expected JSON.',
      expected: showChecks(side('wanted'), held),
      seen: showChecks(side('seen'), held),
    }
  }
}
