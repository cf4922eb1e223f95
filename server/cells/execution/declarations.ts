// Reads what bash's `declare -p` and `declare -f` print. Text here is latin1, so one character is one byte.
import { isUtf8 } from 'node:buffer'
import { quote } from '../../../src/shell/quote.ts'

export interface Declaration {
  /** Attribute letters, such as `x` or `A`. */
  flags: string
  /** What follows the equals sign, as bash quoted it. */
  quoted: string
}

const HEAD = /declare -([-a-zA-Z]+) ([^=\n]+)(=?)/y
/** This is the form in which nearly every variable is printed. */
const SIMPLE = /"[^"\\]*"(?=\n)/y
const ESCAPES: Record<string, string> = {
  a: '\x07',
  b: '\b',
  e: '\x1b',
  E: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
}

export function readDeclarations(dump: string): Map<string, Declaration> {
  const found = new Map<string, Declaration>()
  for (let at = 0; at < dump.length; at++) {
    HEAD.lastIndex = at
    const [whole = '', flags = '', name = '', equals] = HEAD.exec(dump) ?? []
    const start = at + whole.length
    SIMPLE.lastIndex = start
    for (at = SIMPLE.test(dump) ? SIMPLE.lastIndex : start; at < dump.length && dump[at] !== '\n';)
      at = endOfPiece(dump, at)
    if (equals) found.set(name, { flags: flags.replace('-', ''), quoted: dump.slice(start, at) })
  }
  return found
}

/** The end of the quoted string, escape or single character that starts here. */
function endOfPiece(text: string, start: number): number {
  const opener = text[start] === '$' && text[start + 1] === "'" ? "$'" : text.charAt(start)
  if (opener === '\\') return start + 2
  if (!['"', "'", "$'"].includes(opener)) return start + 1
  const closer = opener.at(-1)
  let at = start + opener.length
  while (at < text.length && text[at] !== closer) at += text[at] === '\\' && opener !== "'" ? 2 : 1
  return at + 1
}

/** The keys and values of an array, which bash prints as `([key]="value" ["another key"]="value")`. */
export function readElements(quoted: string): [key: string, value: string][] {
  let at = 0
  const upTo = (ends: string): string => {
    const start = at
    while (at < quoted.length && !ends.includes(quoted.charAt(at))) at = endOfPiece(quoted, at)
    return unquote(quoted.slice(start, at++)).toString()
  }
  const elements: [string, string][] = []
  for (upTo('['); at < quoted.length; upTo('[')) {
    const key = upTo(']')
    upTo('=')
    elements.push([key, upTo(' )')])
  }
  return elements
}

/** The bytes that quoted text stands for. */
export function unquote(quoted: string): Buffer {
  let text = ''
  for (let at = 0, end; at < quoted.length; at = end) {
    end = endOfPiece(quoted, at)
    text += unquotePiece(quoted.slice(at, end))
  }
  return Buffer.from(text, 'latin1')
}

function unquotePiece(piece: string): string {
  if (piece.length === 1) return piece
  if (piece.startsWith('\\')) return piece.slice(1)
  if (piece.startsWith("'")) return piece.slice(1, -1)
  if (piece.startsWith('"')) return piece.slice(1, -1).replace(/\\([$`"\\])/g, '$1')
  return piece.slice(2, -1).replace(/\\(?:([0-7]{1,3})|(.))/gs, (_, octal?: string, letter: string = '') => {
    return octal ? String.fromCharCode(parseInt(octal, 8)) : (ESCAPES[letter] ?? letter)
  })
}

/** Bytes that are not UTF-8 cannot be a JSON string, so they are spelt out for bash. */
export function quoteBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return quote(bytes.toString())
  return `$'${bytes.toString('hex').replace(/../g, String.raw`\x$&`)}'`
}

/** Text as one shell word on one line of ASCII, which bash reads alike in any locale. Bash can hold no NUL. */
export function quoteOnOneLine(text: string): string {
  const escape = (odd: string): string =>
    Buffer.from(odd)
      .toString('hex')
      .replace(/../g, String.raw`\x$&`)
  return `$'${text.replaceAll('\0', '').replace(/[^ -&(-[\]-~]+/g, escape)}'`
}

/** `names` is what `declare -F` printed; `declare -f` prints the bodies in the same order. */
export function readFunctions(names: string, bodies: string): Map<string, { text: string; exported: boolean }> {
  const heads = [...names.matchAll(/^declare -(f\w*) (.+)$/gm)].map(([, flags = '', name = '']) => ({ flags, name }))
  const functions = new Map<string, { text: string; exported: boolean }>()
  let start = 0
  heads.forEach(({ flags, name }, index) => {
    const next = heads[index + 1]?.name
    const end = next === undefined ? bodies.length : startOfFunction(bodies, next, start)
    const text = bodies.slice(start, end).replace(/\ndeclare -f\w+ .+\n$/, '\n')
    functions.set(name, { text, exported: flags.includes('x') })
    start = end
  })
  return functions
}

function startOfFunction(bodies: string, name: string, from: number): number {
  const starts = [`\n${name} () \n`, `\nfunction ${name} () \n`].map((head) => bodies.indexOf(head, from))
  return Math.min(...starts.filter((start) => start >= 0), bodies.length) + 1
}
