// Keeps the line ends at the end of `text` from deciding anything. `text` has none, so this deals with the other side.
import { capturedText } from '../output/text.ts'
import { readPattern } from './pattern.ts'

/** Prepares either side of a comparison with `text`. */
export function withoutLineEnds(value: unknown): unknown {
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [withoutLineEnds(key), item]))
  return typeof value === 'string' ? capturedText(value) : Array.isArray(value) ? value.map(withoutLineEnds) : value
}

/** Prepares the operands of a method of `text`, so that a search for a line with its end also finds the last line. */
export function withLineEndsSought(method: string, operands: unknown[]): unknown[] {
  const [text, sought, ...rest] = operands
  if (typeof text !== 'string' || typeof sought !== 'string') return operands
  if (method === 'endsWith') return operands.map(withoutLineEnds)
  if (method === 'matches') {
    // A pattern that a line end satisfies by itself, such as `\D`, is not about the last line.
    const { whole } = readPattern(sought)
    const isAboutLastLine = !whole.test('\n') && !whole.test(text) && whole.test(`${text}\n`)
    return isAboutLastLine ? [`${text}\n`, sought] : operands
  }
  const { length } = capturedText(sought)
  const isSearch = ['contains', 'startsWith', 'indexOf', 'lastIndexOf'].includes(method)
  return isSearch && length > 0 ? [text + sought.slice(length), sought, ...rest] : operands
}
