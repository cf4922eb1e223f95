// Reads what a person types or pastes. Node edits the line, and it is drawn here without escape codes.
import readline, { type Key } from 'node:readline'
import { printable } from '../../../src/report/printable.ts'
import { Cancelled } from './exit.ts'
import type { Screen } from './screen.ts'

const [MARK_PASTES, STOP_MARKING_PASTES] = ['\x1b[?2004h', '\x1b[?2004l']
/** Where the terminal does not mark a paste, a line that follows another this fast was pasted with it. */
const PASTE_PAUSE_MS = 50

export interface Wanted {
  /** The lines above the one that is typed in. */
  heading: string
  prompt: string
  initial?: string
  isSecret?: boolean
  /** Keeps all the lines of a paste. Otherwise the first line is the answer. */
  takesLines?: boolean
  /** Gives the text that an arrow key puts in place of the line. */
  onArrow?: (line: string, step: 1 | -1) => string
}

/** @throws Cancelled */
export async function readTyped(screen: Screen, signal: AbortSignal, wanted: Wanted): Promise<string> {
  const { stdin } = process
  const { stream } = screen
  const answer = Promise.withResolvers<string>()
  const reader = readline.createInterface({ input: stdin, terminal: true, historySize: 0, signal })
  const lines: string[] = []
  let isPasting = false
  let pause: NodeJS.Timeout | undefined
  let drawn = 0

  const show = (text: string): string =>
    (wanted.isSecret ? text.replace(/[^\n]/g, '•') : printable(text)).replaceAll('\n', ' ⏎ ').replaceAll('\t', ' ')
  // Only the part around the cursor is drawn, since a carriage return cannot go back over a line that has wrapped.
  const draw = (left: string, right = ''): void => {
    const room = Math.max(10, (stream.columns || 80) - wanted.prompt.length - 1)
    const before = show(left.slice(-room)).slice(-room)
    const whole = (before + show(right.slice(0, room))).slice(0, room)
    stream.write(`\r${wanted.prompt}${whole.padEnd(drawn)}\r${wanted.prompt}${before}`)
    drawn = whole.length
  }
  const redraw = (): void =>
    draw([...lines, reader.line.slice(0, reader.cursor)].join('\n'), reader.line.slice(reader.cursor))
  const finish = (): void => answer.resolve(wanted.takesLines ? joined(lines) : (lines[0] ?? ''))
  const onKey = (_: unknown, { name }: Key): void => {
    if (name === 'paste-start' || name === 'paste-end') isPasting = name === 'paste-start'
    if (name !== 'return' && name !== 'enter') clearTimeout(pause)
    if (!wanted.onArrow || (name !== 'up' && name !== 'down')) return
    const line = wanted.onArrow(reader.line, name === 'down' ? 1 : -1)
    reader.write(null, { ctrl: true, name: 'u' })
    reader.write(line)
  }
  reader.on('line', (line) => {
    lines.push(line)
    clearTimeout(pause)
    if (!wanted.takesLines) finish()
    else if (!isPasting) pause = setTimeout(finish, PASTE_PAUSE_MS)
  })
  reader.on('close', () => answer.reject(new Cancelled()))
  stdin.on('keypress', onKey).on('data', redraw)

  const marksPastes = wanted.takesLines && !screen.isPlain
  screen.line(`${marksPastes ? MARK_PASTES : ''}${wanted.heading}`)
  reader.write(wanted.initial ?? '')
  redraw()
  try {
    const text = await answer.promise
    draw(text)
    return text
  } finally {
    clearTimeout(pause)
    stdin.off('keypress', onKey).off('data', redraw)
    reader.close()
    screen.line(marksPastes ? STOP_MARKING_PASTES : '')
  }
}

/** A value of one line loses the line break that was copied with it, as it does in the page. */
function joined(lines: string[]): string {
  const [only = '', another] = lines.filter((line) => line.trim())
  return another === undefined ? only : lines.join('\n')
}
