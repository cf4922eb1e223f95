import { type Screen } from './screen.ts'
import { printable } from '../../src/report/printable.ts'

const INLINE = /`([^`]+)`|\*\*(.+?)\*\*|!?\[([^\]]*)\]\(([^)\s]+)\)/g
const BULLET = /^\s*(?:[-*+>]|\d+[.)])?\s*/

/** Markdown is made to be read as it is, so this only wraps it and turns its emphasis into the terminal's. */
export function formatProse(markdown: string, screen: Screen): string {
  let isInFence = false
  const lines = unwrap(printable(markdown)).flatMap((line) => {
    if (/^\s*(```|~~~)/.test(line)) {
      isInFence = !isInFence
      return []
    }
    if (isInFence) return `    ${line}`
    if (line.startsWith('|')) return line
    if (line.startsWith(':::'))
      return line === ':::' ? [] : screen.style(['bold', 'yellow'], line.slice(3).replace(/\[(.*)\]/, ': $1'))
    if (/^#+ /.test(line)) return screen.style('bold', line.replace(/^#+ /, ''))
    return wrap(line, screen.width - 2).replace(
      new RegExp(INLINE, 'gs'),
      (_, code?: string, bold?: string, label?: string, target?: string) => {
        if (code !== undefined) return screen.stream.isTTY ? screen.style('cyan', code) : `\`${code}\``
        return bold === undefined ? `${label} (${target})` : screen.style('bold', bold)
      },
    )
  })
  return lines.join('\n')
}

/** Joins the lines that the author broke only to fit an editor. */
function unwrap(text: string): string[] {
  const lines: string[] = []
  let isInFence = false
  let canContinue = false
  for (const line of text.split('\n')) {
    const isFence = /^\s*(```|~~~)/.test(line)
    const standsAlone = isInFence || isFence || /^\s*($|\||#|:::)/.test(line)
    if (isFence) isInFence = !isInFence
    if (canContinue && !standsAlone && !/^\s*([-*+>]|\d+[.)]) /.test(line)) lines.push(`${lines.pop()} ${line.trim()}`)
    else lines.push(line)
    canContinue = !standsAlone
  }
  return lines
}

function wrap(line: string, width: number): string {
  const bullet = /^\s*([-*+>]|\d+[.)]) /.test(line) ? (BULLET.exec(line)?.[0] ?? '') : ''
  const rows = ['']
  for (const word of line.slice(bullet.length).trim().split(' ')) {
    const row = rows.pop() ?? ''
    if (row && bullet.length + row.length + word.length >= width) rows.push(row, word)
    else rows.push(row ? `${row} ${word}` : word)
  }
  return bullet + rows.join(`\n${' '.repeat(bullet.length)}`)
}
