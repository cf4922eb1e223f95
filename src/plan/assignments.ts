// A shell reports only the values that differ, so an assignment of the same value can be known only from the text.
import type { Cell } from './plan.ts'

const QUOTED = /\\[^]|'[^']*'|"(?:\\[^]|\$\([^()]*\)|(?!\$\([^()]*\))[^"\\])*"|(?<!\S)#.*/g
/** From here on, a line may not run, may run in another shell, or may be no code at all. */
const DOUBT =
  /(?<![\w$-])(if|case|for|while|until|select|function|exit|exec|eval|source)(?![\w=-])|<<|(?<!\$)\{|[()'"`]/
const ASSIGNMENT = /^\s*(?:export\s+)?([A-Za-z_]\w*)=[^\s&|]*\s*$/
const UNNAMED_IN_SHELL =
  /(^|[;&|({]|\b(if|then|else|do|builtin|command)\s)\s*((source|\.|eval)\s|(export|declare|typeset|readonly|unset|read|printf -v)( +(-\w+|\w+(=\S*)?))* +"?\w*[$`])/m
const UNNAMED_IN_SCRIPT = /\benv\b(?!\.|\[['"])|dotenv|\b(from|import|require)[ (]*['"]\./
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

/** Those of these names that take what a command prints, which may differ each time. */
export function namesComputed(cell: Cell): string[] {
  return namesAlwaysAssigned(cell).filter((name) => new RegExp(`\\b${name}=\\S*(\\$\\(|\`)`).test(cell.code))
}

/** Whether this code does more with the name than read it. */
export function mayAssign(lang: Cell['lang'], code: string, name: string): boolean {
  const inShell = `(^|[^\\w$\{])${name}\\b|\\{${name}:?=`
  const inScript = `\\b${name}\\b['"\\]]*\\s*(:|[+?|&]*=(?!=))|delete .*\\b${name}\\b`
  return new RegExp(lang === 'sh' ? inShell : inScript).test(code)
}

/** Whether this code may set the name before any command reads it. `NODE=${NODE:-a}` does not. */
export function assignsFirst(lang: Cell['lang'], code: string, name: string): boolean {
  const read = lang === 'sh' ? code.search(new RegExp(`\\$\\{?${name}\\b`)) : -1
  return mayAssign(lang, read < 0 ? code : code.slice(0, read).replace(/(?<=^|[;&|\n])[^;&|\n]*$/, ''), name)
}

/** Whether this code may set a variable whose name it does not spell out, as by sourcing a file. */
export function mayAssignUnnamed(lang: Cell['lang'], code: string): boolean {
  return (lang === 'sh' ? UNNAMED_IN_SHELL : UNNAMED_IN_SCRIPT).test(code)
}

function certainCommands(code: string): string[] {
  let text = code.replace(QUOTED, (piece) => (piece.startsWith('#') ? '' : '_'))
  for (let depth = 0; depth < MAX_DEPTH; depth++) text = text.replace(/\$\(\([^()]*\)\)|\$\([^()]*\)/g, '_')
  const commands = text.replace(/([&|])\s+/g, '$1').split(/[;\n]/)
  const doubtful = commands.findIndex((command) => DOUBT.test(command))
  return doubtful < 0 ? commands : commands.slice(0, doubtful)
}
