import type { Element } from 'hast'
import { h } from 'hastscript'
import { posix } from 'node:path'
import type { Use } from '../../contexts/rules.ts'
import { usesOf } from '../../run/actions/context-uses.ts'
import { relativeImports } from '../../lint/code/zx.ts'
import { DATA_ELEMENT, importsKey, type PasteData } from '../../paste/data.ts'
import { codeWithHelpers } from '../../paste/names.ts'
import {
  approvalOf,
  stepsOf,
  cellsOf,
  includesIn,
  planNodesIn,
  type Cell,
  type Input,
  type Plan,
} from '../../plan/plan.ts'
import { startingValues } from '../../run/state/values.ts'
import { definitionsIn, settersIn } from '../../secrets/setters.ts'
import host from '../../shell/paste/host.bash'
import zx from '../../shell/paste/zx.mjs.txt'
import { REMOTE_SCRIPT } from '../../shell/ssh/script.ts'
import { announceCommands, neverRan, trackUnread, withStartMark } from '../../shell/zx-commands.ts'
import { targetScript } from './target-script.ts'
import { stepsInVersion1 } from './version-1-steps.ts'

interface PasteSource {
  plan: Plan
  text: string
  /** The runbook's file, in whatever form `readFile` takes. It does not reach the page. */
  path: string
  /** Gives nothing, or throws, for a file that is missing or may not be published. */
  readFile: (path: string) => string | undefined
}

const RELATIVE_MODULE = /^\.\.?\/.*\.([cm]?[jt]s|json)$/
export const ZX_SCRIPT = Object.entries({ announceCommands, neverRan, trackUnread, withStartMark })
  .map(([name, definition]) => `const ${name} = ${String(definition)}\n`)
  .join('')
  .concat(zx)
const REQUIRE = /\brequire\(\s*['"]([^'"]+)['"]\s*\)/g

/** The inert element from which a page's script reads the plan and the zx cells' helper files. */
export function pasteData({ plan, text, path, readFile }: PasteSource): Element {
  const published = publishable(plan)
  const contextUses = contextUsesIn(published)
  const data: PasteData = {
    plan: published,
    helpers: {},
    imports: {},
    contextUses,
    targetScript: targetScript(contextUses !== undefined),
  }

  function gather(code: string, folder: string, found: Set<string>): Set<string> {
    for (const name of specifiersIn(code).map((specifier) => posix.join(folder, specifier))) {
      const text = found.has(name) ? undefined : (data.helpers[name] ?? read(name))
      if (text === undefined) continue
      data.helpers[name] = text
      gather(text, posix.dirname(name), found.add(name))
    }
    return found
  }

  function read(name: string): string | undefined {
    try {
      return readFile(posix.join(posix.dirname(path), name))
    } catch {
      // The cell then fails at its import, and Node names the file.
      return undefined
    }
  }

  for (const cell of cellsOf(data.plan).filter(({ lang }) => lang === 'zx')) {
    data.imports[importsKey(cell)] = [...gather(cell.code, posix.dirname(cell.place.file), new Set())]
  }
  if (cellsOf(data.plan).some((cell) => (cell.host ?? cell.promptHost) !== undefined))
    data.hostScript = REMOTE_SCRIPT + host
  if (cellsOf(data.plan).some(({ lang }) => lang === 'zx')) data.zxScript = ZX_SCRIPT
  if (plan.isPlain) data.stepsInVersion1 = stepsInVersion1(plan, text)
  noteSetters(data)
  return h(DATA_ELEMENT, { hidden: true, dataCel: usesCel(plan) ? '' : undefined, dataJson: JSON.stringify(data) })
}

/** The page cannot read bash, so it is told which cells may set a secret, and which variables are typed unseen. */
function noteSetters(data: PasteData): void {
  const definitions = new Map<string, string>()
  for (const cell of cellsOf(data.plan)) {
    const { named, hasUnknown, typed, loss, repeatsUnknown } = settersIn(
      { ...cell, code: codeWithHelpers(data, cell) },
      { plan: data.plan, definitions },
    )
    if (named.length || hasUnknown || typed.length)
      (data.setters ??= {})[importsKey(cell)] = loss || repeatsUnknown ? 'doubted' : 'vouched'
    if (typed.length) data.plan.typedSecrets = [...new Set([...(data.plan.typedSecrets ?? []), ...typed])]
    for (const [name, text] of definitionsIn(cell)) definitions.set(name, text)
  }
}

/** The page does not learn which functions a shell has, so a cell is read with every one that the runbook defines. */
export function contextUsesIn(plan: Plan): PasteData['contextUses'] {
  const cells = cellsOf(plan).filter(({ host }) => host === undefined)
  const definitions = Map.groupBy(cells.flatMap(definitionsIn), ([name]) => name)
  const usesBy = (cell: Cell): Use[] => {
    const functions = [...definitions].flatMap(([name, all]) => {
      const others = all.map(([, text]) => text).filter((text) => !cell.code.includes(text))
      return others.length ? [[name, { text: others.join('\n'), exported: false }] as const] : []
    })
    return usesOf([cell], { ...startingValues(''), functions: new Map(functions) })
  }
  const entries = cells.map((cell) => [importsKey(cell), usesBy(cell)] as const).filter(([, uses]) => uses.length)
  return entries.length ? Object.fromEntries(entries) : undefined
}

function usesCel(plan: Plan): boolean {
  const modes = cellsOf(plan).flatMap(({ expectations }) => expectations.map(({ mode }) => mode))
  return modes.includes('cel') || planNodesIn(plan.body).some(({ when }) => when?.test === 'cel')
}

function specifiersIn(code: string): string[] {
  const required = [...code.matchAll(REQUIRE)].map(([, specifier]) => specifier)
  return [...relativeImports(code).map(({ path }) => path), ...required].filter((name): name is string =>
    RELATIVE_MODULE.test(name ?? ''),
  )
}

/** Copies the plan without this machine's paths, the defaults of secrets, the approvers' keys, or the prose, which the article has. */
function publishable(plan: Plan): Plan {
  const pared = (key: string, value: unknown): unknown => (key === 'prose' && Array.isArray(value) ? [] : value)
  const copy = JSON.parse(JSON.stringify(plan, pared), function (this: object, key, value: unknown) {
    return key === 'file' && 'column' in this ? '' : value
  }) as Plan
  for (const approval of stepsOf(copy.body).flatMap(({ parts }) => parts.map(approvalOf)))
    if (approval) approval.keys = ''
  for (const include of includesIn(copy.body)) {
    for (const { place } of cellsOf(include)) place.file = include.src
    // Once a secret's default is removed, the reader's terminal has to ask for the secret.
    const isAsked = ({ name, secret, optional, default: fallback }: Input): boolean =>
      secret && (optional || fallback !== undefined) && !Object.hasOwn(include.bindings, name)
    const isNew = ({ name }: Input): boolean => !copy.inputs.some((input) => input.name === name)
    copy.inputs.push(...include.inputs.filter(isAsked).filter(isNew))
    include.inputs = include.inputs.map(withoutSecret)
  }
  return { ...copy, inputs: copy.inputs.map(withoutSecret) }
}

function withoutSecret(input: Input): Input {
  return input.secret ? { ...input, default: undefined, options: undefined } : input
}
