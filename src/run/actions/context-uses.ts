// Reads from a cell's text which contexts its commands follow or switch, and in which files.
import type { Cell, Template } from '../../plan/plan.ts'
import type { Lookup } from '../../plan/template.ts'
import { ANY_NAME, codeRunBy, namesReadBy } from './dependencies.ts'
import type { Values } from '../state/values.ts'
import type { Use } from '../../contexts/rules.ts'
import { TOOLS, type Tool } from '../../contexts/tools.ts'

/** Stands in a template for the folder in which the cell starts. */
export const FIRST_FOLDER = '__sg_first_folder'

/** Stands for a context that only running the cell would name. No value fills it in. */
const UNKNOWN_NAME = '${__sg_unknown}'

const COMMENT = /(^|\s)(#|\/\/ ).*/gm
const SEPARATOR = /(\n|;|&&|\|\|?|\$?\(|\)|`)/
const BRANCHES = /^(\|\||&&|\(|\$\()$|^(if|case|for|while|until|function|trap|alias|\{)(\s|$)/
const WORD = String.raw`((?:"[^"]*"|'[^']*'|[^\s"'])+)`
/** What follows a `--` is another program's. */
const NAMED_CONTEXT = new RegExp(String.raw`(?<!\s--(?:\s.*)?)\s["']?--(?:kube-)?context["']?[\s=]+${WORD}`)

/** Returns undefined where only running the cell would tell. */
function templateOf(word: string | undefined, lookup: Lookup): Template | undefined {
  const text = word
    ?.replace(/^~(?=\/|$)/, '$HOME')
    .replace(/\$(?:\{(\w+)\}|(\w+))/g, (_, braced?: string, bare?: string) => lookup(braced ?? bare ?? '') ?? '$?')
  return text === undefined || /\$(?!\{[a-z_]\w*\})/i.test(text) ? undefined : text.replace(/["']/g, '')
}

function kindOf(tool: Tool, command: string): Use['kind'] | undefined {
  if (tool.selects.test(command)) return 'select'
  if (tool.writes?.test(command)) return 'write'
  return tool.programs.test(command) ? 'follow' : undefined
}

/** The uses, in the order of the text. */
function usesIn(code: string): Use[] {
  const text = code.replace(/\s*\\\n\s*/g, ' ').replace(COMMENT, '')
  const tools = TOOLS.filter(({ programs, selects, writes }) =>
    [programs, selects, writes].some((each) => each?.test(text)),
  )
  const set = new Map<string, Template | undefined>([['PWD', `\${${FIRST_FOLDER}}`]])
  const lookup: Lookup = (name) => (set.has(name) ? set.get(name) : `\${${name}}`)
  // A subshell takes its `cd` back, so every folder so far may be the present one.
  const ways: Template[][] = [[]]
  let isCertain = true
  const commands = tools.length ? text.split(SEPARATOR) : []
  return commands.flatMap((written, at) => {
    const command = written.trim()
    const valueAfter = (start: string): Template | undefined =>
      templateOf(new RegExp(start + WORD).exec(command)?.[1], lookup)
    const [, variable] = new RegExp(`^(?:export |local )?(\\w+)=${WORD}$`).exec(command) ?? []
    const entered = valueAfter(String.raw`^(?:\{ )?(?:cd|pushd)\s+`)
    isCertain &&= !BRANCHES.test(command)
    if (variable) set.set(variable, valueAfter('='))
    const [, counted] = /^(?:for|(?:while )?(?:IFS=\S* )?read(?: -\w+)*) (\w+)/.exec(command) ?? []
    if (counted) set.set(counted, undefined)
    if (entered) {
      ways.push([...(ways.at(-1) ?? []), entered])
      set.delete('PWD')
    }
    return tools.flatMap((tool) => {
      const kind = kindOf(tool, command)
      const own = valueAfter(`(?:^|\\s)(?:${tool.variable}=${tool.flag ? `|${tool.flag}[\\s=]+` : ''})`)
      const file = own || (set.get(tool.variable) ?? '')
      const chdir = valueAfter(' -chdir=') ?? []
      const named = kind === 'follow' ? NAMED_CONTEXT.exec(command)?.[1] : undefined
      const unless = named && (templateOf(named, lookup) ?? UNKNOWN_NAME)
      if (!kind) return []
      const use = { tool: tool.name, file, kind, isCertain, command: at, ...(unless && { unless }) }
      return ways.map((way) => ({ ...use, folders: way.concat(chdir) }))
    })
  })
}

/** A write to a file may change each context in it that these commands name. */
function withNamedWrites(uses: Use[]): Use[] {
  return uses.flatMap((use) => {
    const named = use.kind === 'write' ? uses.filter(({ tool, file }) => tool === use.tool && file === use.file) : []
    return [use, ...[...new Set(named.flatMap(({ unless }) => unless ?? []))].map((unless) => ({ ...use, unless }))]
  })
}

/** The uses of those cells that run on this machine, and of the functions that they call. A script may follow any tool. */
export function usesOf(cells: Cell[], values: Values): Use[] {
  const local = cells.filter(({ host }) => host === undefined)
  const code = codeRunBy(local, values).map((each) => each.code)
  // The functions that the cells call come after them, each behind a sign that it may not be reached.
  const uses = usesIn([code.slice(0, local.length).join('\n'), ...code.slice(local.length)].join('\n&&\n'))
  const ofScript = (namesReadBy(local, values).has(ANY_NAME) ? TOOLS : []).map(({ name }): Use => ({
    tool: name,
    file: '',
    folders: [],
    kind: 'follow',
    isCertain: false,
    command: -1,
    isOfScript: true,
  }))
  return [...withNamedWrites(uses), ...ofScript]
}
