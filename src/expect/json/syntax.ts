// Reads JSON in place, by offsets into the text, since a parser's tree takes up to forty times the text's memory.

/** Each open level is held in memory, so the depth has a limit, which is far above real use. */
const MAX_DEPTH = 10_000
const NUMBER_OR_WORD = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y
const PLAIN_CHARACTERS = /[ !#-[\]-\uffff]*/y
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y

export function unexpected(text: string, at: number, wanted: string): SyntaxError {
  const found = at < text.length ? JSON.stringify(text[at]) : 'the end'
  return new SyntaxError(`expected ${wanted} at position ${at}, but found ${found}`)
}

export function skipBlanks(text: string, start: number): number {
  let at = start
  while (text[at] === ' ' || text[at] === '\n' || text[at] === '\t' || text[at] === '\r') at++
  return at
}

function skip(pattern: RegExp, text: string, at: number, wanted: string): number {
  pattern.lastIndex = at
  if (!pattern.test(text)) throw unexpected(text, at, wanted)
  return pattern.lastIndex
}

function endOfScalar(text: string, start: number): number {
  if (text[start] !== '"') return skip(NUMBER_OR_WORD, text, start, 'a value')
  // One pattern for the whole string would run out of stack on millions of escapes.
  for (let at = start + 1; ; at = skip(ESCAPE, text, at, 'a closing quote or a valid escape')) {
    at = skip(PLAIN_CHARACTERS, text, at, 'text')
    if (text[at] === '"') return at + 1
  }
}

/** The string, number or word that starts here, as it is written. */
export function scalarAt(text: string, start: number): string {
  return text.slice(start, endOfScalar(text, start))
}

export function stringAt(text: string, start: number): string {
  const written = scalarAt(text, start)
  return written.includes('\\') ? (JSON.parse(written) as string) : written.slice(1, -1)
}

/** Where the value of the key that starts here begins. */
export function valueAfter(text: string, key: number): number {
  if (text[key] !== '"') throw unexpected(text, key, 'a key in quotes')
  const colon = skipBlanks(text, endOfScalar(text, key))
  if (text[colon] !== ':') throw unexpected(text, colon, '":"')
  return skipBlanks(text, colon + 1)
}

/**
 * Returns where the value that starts here ends, including the blanks after it.
 * @param onObject Is called at the end of each object, with the offsets of its keys.
 * @throws SyntaxError
 */
export function endOfValue(text: string, start: number, onObject?: (keys: number[]) => void): number {
  if (text[start] !== '[' && text[start] !== '{') return skipBlanks(text, endOfScalar(text, start))
  const open: (number[] | 'array')[] = []
  let at = start
  for (;;) {
    const sign = text[at]
    const opens = sign === '[' || sign === '{'
    if (opens && open.push(sign === '[' ? 'array' : []) > MAX_DEPTH)
      throw new SyntaxError(`it is nested more than ${MAX_DEPTH} deep`)
    at = skipBlanks(text, opens ? at + 1 : endOfScalar(text, at))
    let needsComma = !opens
    let inner = open.at(-1)
    while (text[at] === (inner === 'array' ? ']' : '}')) {
      if (Array.isArray(inner)) onObject?.(inner)
      at = skipBlanks(text, at + 1)
      open.pop()
      inner = open.at(-1)
      if (!inner) return at
      needsComma = true
    }
    if (needsComma) {
      if (text[at] !== ',') throw unexpected(text, at, inner === 'array' ? '"," or "]"' : '"," or "}"')
      at = skipBlanks(text, at + 1)
    }
    if (Array.isArray(inner)) {
      if (onObject) inner.push(at)
      at = valueAfter(text, at)
    }
  }
}

function afterComma(text: string, at: number): number {
  return text[at] === ',' ? skipBlanks(text, at + 1) : at
}

/** Yields the offset of each item of an array, which must be valid JSON. */
export function* itemsAt(text: string, start: number): Generator<number, undefined> {
  for (let at = skipBlanks(text, start + 1); text[at] !== ']'; at = afterComma(text, endOfValue(text, at))) yield at
}

/** Yields the offset of each key of an object, which must be valid JSON. */
export function* keysAt(text: string, start: number): Generator<number, undefined> {
  let at = skipBlanks(text, start + 1)
  for (; text[at] !== '}'; at = afterComma(text, endOfValue(text, valueAfter(text, at)))) yield at
}
