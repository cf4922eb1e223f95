// Reads from a cell's text which contexts its commands follow or switch, and in which files.
import path from 'node:path'
import type { Lookup } from '../../../src/plan/template.ts'
import { contextName, TOOLS, type Tool } from './context-files.ts'

export interface Use {
  /** The context's name. */
  name: string
  /** `select` is a command that chooses a context, and `write` one that may change its file. */
  kind: 'follow' | 'select' | 'write'
  /** Whether the cell gets to this command whatever happens, unless it fails first. */
  isCertain: boolean
}

const COMMENT = /(^|\s)(#|\/\/ ).*/gm
const SEPARATOR = /(\n|;|&&|\|\|?|\$?\(|\)|`)/
const BRANCHES = /^(\|\||&&|\(|\$\()$|^(if|case|for|while|until|function|trap|alias|\{)(\s|$)/
const NAMES_ITS_CONTEXT = /\s["']?--(kube-)?context[\s="']/
const WORD = String.raw`((?:"[^"]*"|'[^']*'|[^\s"'])+)`

/** Returns undefined where only running the cell would tell. */
function expanded(word: string | undefined, lookup: Lookup): string | undefined {
  const text = word
    ?.replace(/^~(?=\/|$)/, '$HOME')
    .replace(/\$(?:\{(\w+)\}|(\w+))/g, (all, braced?: string, bare?: string) => lookup(braced ?? bare ?? '') ?? all)
  return text?.includes('$') ? undefined : text?.replace(/["']/g, '')
}

function kindOf(tool: Tool, command: string): Use['kind'] | undefined {
  if (tool.selects.test(command)) return 'select'
  if (tool.writes?.test(command)) return 'write'
  return tool.programs.test(command) && !NAMES_ITS_CONTEXT.test(command) ? 'follow' : undefined
}

/** The uses, in the order of the text. */
export function usesIn(code: string, given: Lookup, cwd: string): Use[] {
  const text = code.replace(/\s*\\\n\s*/g, ' ').replace(COMMENT, '')
  const tools = TOOLS.filter(({ programs, selects, writes }) =>
    [programs, selects, writes].some((each) => each?.test(text)),
  )
  const set = new Map<string, string | undefined>([['PWD', cwd]])
  const lookup: Lookup = (name) => (set.has(name) ? set.get(name) : given(name))
  // A subshell takes its `cd` back, so every folder so far may be the present one.
  const folders = [cwd]
  let isCertain = true
  const commands = tools.length ? text.split(SEPARATOR) : []
  return commands.flatMap((written) => {
    const command = written.trim()
    const valueAfter = (start: string): string | undefined =>
      expanded(new RegExp(start + WORD).exec(command)?.[1], lookup)
    const [, variable] = new RegExp(`^(?:export |local )?(\\w+)=${WORD}$`).exec(command) ?? []
    const entered = valueAfter(String.raw`^(?:\{ )?(?:cd|pushd)\s+`)
    isCertain &&= !BRANCHES.test(command)
    if (variable) set.set(variable, valueAfter('='))
    if (entered) folders.push(path.resolve(folders.at(-1) ?? cwd, entered))
    set.set('PWD', folders.at(-1))
    return tools.flatMap((tool) => {
      const kind = kindOf(tool, command)
      const own = valueAfter(`(?:^|\\s)(?:${tool.variable}=${tool.flag ? `|${tool.flag}[\\s=]+` : ''})`)
      const folder = valueAfter(' -chdir=')
      const place: Lookup = (name) => (name === tool.variable && own) || lookup(name)
      const names = new Set(folders.map((each) => contextName(tool, place, path.resolve(each, folder ?? '.'))))
      return kind ? [...names].map((name) => ({ name, kind, isCertain })) : []
    })
  })
}
