// A shell reports only the values that differ, so an assignment of the same value can be known only from the text.
import type { Cell } from './plan.ts'

const QUOTED = /\\[^]|'[^']*'|"(?:\\[^]|\$\([^()]*\)|(?!\$\([^()]*\))[^"\\])*"|(?<!\S)#.*/g
/** From here on, a line may not run, may run in another shell, or may be no code at all. */
const DOUBT =
  /(?<![\w$-])(if|case|for|while|until|select|function|exit|exec|eval|source)(?![\w=-])|<<|(?<!\$)\{|[()'"`]/
const ASSIGNMENT = /^\s*(?:export\s+)?([A-Za-z_]\w*)=[^\s&|]*\s*$/
/** Brackets that are nested more deeply are left in the text, where they end the search. */
const MAX_DEPTH = 5

const found = new WeakMap<Cell, string[]>()

/** The names that the cell has certainly assigned if it has passed: each `NAME=…` that stands alone, above any branch. */
export function namesAlwaysAssigned(cell: Cell): string[] {
  const { lang, host, promptHost, exit, code } = cell
  // A cell on a host passes no variable on, and one that may fail can have stopped at any line.
  if (lang !== 'sh' || (host ?? promptHost ?? exit) !== undefined) return []
  const names = found.get(cell) ?? certainCommands(code).flatMap((command) => ASSIGNMENT.exec(command)?.[1] ?? [])
  found.set(cell, names)
  return names
}

function certainCommands(code: string): string[] {
  let text = code.replace(QUOTED, (piece) => (piece.startsWith('#') ? '' : '_'))
  for (let depth = 0; depth < MAX_DEPTH; depth++) text = text.replace(/\$\(\([^()]*\)\)|\$\([^()]*\)/g, '_')
  const commands = text.replace(/([&|])\s+/g, '$1').split(/[;\n]/)
  const doubtful = commands.findIndex((command) => DOUBT.test(command))
  return doubtful < 0 ? commands : commands.slice(0, doubtful)
}
