import stripAnsi from 'strip-ansi'

const ESCAPE = '\u001b'
const TO_FIRST_COLUMN = new RegExp(`${ESCAPE}\\[[01]?G`, 'g')
const ERASE_REST = new RegExp(`${ESCAPE}\\[0?K`)
const ERASE_LINE = `${ESCAPE}[2K`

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
  // A line at a time, so that a control sequence that never ends cannot hide the lines after it.
  return plain.replace(/[^\n]+/g, lastDrawing)
}
