import stripAnsi from 'strip-ansi'

const ESCAPE = '\u001b'
const TO_FIRST_COLUMN = new RegExp(`${ESCAPE}\\[[01]?G`, 'g')
const ERASE_REST = new RegExp(`${ESCAPE}\\[0?K`)
const ERASE_LINE = `${ESCAPE}[2K`

export interface Line {
  text: string
  /** The first line has the index 0. */
  index: number
}

/** Yields one line at a time, so that a large output is never held twice. A final newline starts no line. */
export function* linesOf(output: string): Generator<Line, undefined> {
  for (let from = 0, index = 0; from < output.length; index++) {
    const newline = output.indexOf('\n', from)
    const end = newline === -1 ? output.length : newline
    yield { text: output.slice(from, end), index }
    from = end + 1
  }
}

export function isBlank(text: string): boolean {
  return text.trim() === ''
}

/** Each run of blanks becomes one space. */
export function collapse(text: string): string {
  return text.replace(/[ \t]{2,}|\t/g, ' ')
}

export function withoutFinalNewlines(text: string): string {
  let end = text.length
  while (text[end - 1] === '\n') end--
  return text.slice(0, end)
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}

export function firstDifference(one = '', other = ''): number {
  let column = 0
  while (column < one.length && one[column] === other[column]) column++
  return column
}

/** What `capture=` keeps of a cell's output. Over ssh or on Windows, the last line may end in a carriage return. */
export function capturedText(output: string): string {
  let end = output.length
  while (output[end - 1] === '\n' || output[end - 1] === '\r') end--
  return output.slice(0, end)
}

function lastDrawing(line: string): string {
  for (const drawing of line.split('\r').reverse()) {
    const erased = drawing.lastIndexOf(ERASE_LINE)
    const text = stripAnsi(drawing.slice(Math.max(0, erased)))
    if (text !== '' || erased !== -1 || ERASE_REST.test(drawing)) return text
  }
  return ''
}

/** Drops colour codes, and keeps the last drawing of a line that was redrawn. */
export function cleanOutput(text: string): string {
  const plain = text.replaceAll('\r\n', '\n').replace(TO_FIRST_COLUMN, '\r')
  if (!['\r', ESCAPE, '\u009b'].some((sign) => plain.includes(sign))) return plain
  // Each line is cleaned by itself, so that a control sequence that never ends cannot hide the lines after it.
  return plain.replace(/[^\n]+/g, lastDrawing)
}

/** Drops colour codes, and gives each drawing of a line that was redrawn a line of its own. */
export function everyDrawing(text: string): string {
  const redrawn = text.replace(TO_FIRST_COLUMN, '\r').replaceAll(ERASE_LINE, '\r')
  if (!redrawn.includes('\r')) return cleanOutput(redrawn)
  const drawingsOf = (line: string): string[] => line.split('\r').map((drawing) => stripAnsi(drawing))
  return redrawn.replace(/[^\n]+/g, (line) => drawingsOf(line).filter(Boolean).join('\n'))
}
