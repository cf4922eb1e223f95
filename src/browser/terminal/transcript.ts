import { type IBufferCell, type IBufferLine, Terminal } from '@xterm/xterm'
import { COLOURS } from './palette.ts'

/** This is wider than a live terminal, so that a line redrawn with carriage returns is still one line. */
const COLUMNS = 240
/** More lines than this are not worth scrolling through on a page. */
const MAX_LINES = 2000
const PALETTE = Object.values(COLOURS)

/** Plays a recording on a terminal that is never shown, and gives what is left on it as text that can be selected. */
export async function transcriptOf(recording: string): Promise<HTMLElement> {
  const terminal = new Terminal({ cols: COLUMNS, scrollback: MAX_LINES })
  await new Promise<void>((resolve) => terminal.write(recording, resolve))
  const buffer = terminal.buffer.normal
  const lines = Array.from({ length: buffer.length }, (_, index) => buffer.getLine(index)).filter((line) => !!line)
  const used = lines.slice(0, lines.findLastIndex((line) => line.translateToString(true) !== '') + 1)

  const transcript = Object.assign(document.createElement('pre'), { className: 'sg-transcript' })
  if (buffer.baseY >= MAX_LINES) transcript.append(`(Only the last ${MAX_LINES} lines are shown.)\n`)
  for (const [index, line] of used.entries()) {
    if (index > 0 && !line.isWrapped) transcript.append('\n')
    transcript.append(...colouredPiecesOf(line, buffer.getNullCell()))
  }
  terminal.dispose()
  if (used.length) transcript.tabIndex = 0
  else transcript.append(Object.assign(document.createElement('i'), { textContent: 'No output' }))
  return transcript
}

/** The line's text, cut wherever its colour changes. */
function colouredPiecesOf(line: IBufferLine, scratch: IBufferCell): (Node | string)[] {
  const runs: { text: string; colour: string | undefined }[] = []
  let gap = ''
  for (let column = 0; column < line.length; column++) {
    const cell = line.getCell(column, scratch)
    if (!cell?.getWidth()) continue
    if (!cell.getChars()) {
      gap += ' '
      continue
    }
    const isBasic = cell.isFgPalette() && cell.getFgColor() < 2 * PALETTE.length
    const colour = isBasic ? PALETTE[cell.getFgColor() % PALETTE.length] : undefined
    const last = runs.at(-1)
    if (last && last.colour === colour) last.text += gap + cell.getChars()
    else runs.push({ text: gap + cell.getChars(), colour })
    gap = ''
  }
  return runs.map(({ text, colour }) => {
    if (!colour) return text
    const span = Object.assign(document.createElement('span'), { textContent: text })
    span.style.color = colour
    return span
  })
}
