// Reads what a shell cell changed, and turns shell state into a program's environment.
import { isUtf8 } from 'node:buffer'
import {
  noChanges,
  type OpenChanges,
  type OpenFunction,
  type OpenVariable,
  type Snapshot,
} from '../../../src/run/state/values.ts'
import { VARIABLE_NAME } from '../../../src/plan/template.ts'
import { NOT_CARRIED } from '../../../src/shell/snapshot.ts'
import {
  quoteBytes,
  readDeclarations,
  readElements,
  readFunctions,
  unquote,
  type Declaration,
} from '../execution/declarations.ts'
import type { Reports } from '../terminal/terminal.ts'

const BASH_OWN = new RegExp(NOT_CARRIED)

/** A variable's value. An array's elements are a line each. */
export function valueOf(variable: OpenVariable): string {
  const values = elementsOf(variable).map(([, value]) => value)
  return variable.value ?? values.join('\n')
}

/** All the text that it holds, an associative array's keys included, so that a secret can be found in it. */
export function textOf(thing: OpenVariable | { text: string }): string {
  if ('text' in thing) return thing.text
  const hasKeys = 'declaration' in thing && /^declare -\w*A/.test(thing.declaration)
  return [valueOf(thing), ...(hasKeys ? elementsOf(thing).map(([key]) => key) : [])].join('\n')
}

function elementsOf(variable: OpenVariable): [key: string, value: string][] {
  if (variable.value !== undefined || !('declaration' in variable)) return []
  const quoted = Buffer.from(variable.declaration.slice(variable.declaration.indexOf('=') + 1)).toString('latin1')
  return readElements(unquote(quoted).toString('latin1'))
}

/** What a program started from this state would inherit. */
export function environmentOf(base: NodeJS.ProcessEnv, { variables, functions, cwd }: Snapshot): NodeJS.ProcessEnv {
  const env = new Map(Object.entries({ ...base, PWD: cwd }))
  for (const [name, variable] of variables) {
    if (variable?.exported && variable.value !== undefined) env.set(name, variable.value)
    else env.delete(name)
  }
  for (const [name, definition] of functions) {
    if (definition?.exported)
      env.set(`BASH_FUNC_${name}%%`, `() ${definition.text.slice(definition.text.indexOf('\n'))}`)
    else env.delete(`BASH_FUNC_${name}%%`)
  }
  return Object.fromEntries(env)
}

/** Compares a shell cell's two dumps. There are none if it did not get to its second. */
export function changesIn(reports: Reports): OpenChanges | undefined {
  const [cwdBefore, cwd] = ['before', 'after'].map((when) => reports.get(`${when}-cwd`)?.toString())
  if (cwd === undefined || !reports.has('after-umask')) return undefined
  const variablesAt = (when: string): Map<string, Declaration> =>
    readDeclarations(String(reports.get(when)?.toString('latin1')))
  const functionsAt = (when: string): Map<string, OpenFunction> =>
    readFunctions(String(reports.get(`${when}-names`)), String(reports.get(`${when}-functions`)))

  const changes = noChanges()
  const isSameVariable = (a: Declaration, b?: Declaration): boolean => a.quoted === b?.quoted && a.flags === b.flags
  const isSameFunction = (a: OpenFunction, b?: OpenFunction): boolean => a.text === b?.text && a.exported === b.exported
  for (const [name, declaration] of differences(variablesAt('before'), variablesAt('after'), isSameVariable)) {
    if (VARIABLE_NAME.test(name) && !BASH_OWN.test(name)) {
      changes.variables.set(name, declaration && toVariable(name, declaration))
    }
  }
  for (const [name, definition] of differences(functionsAt('before'), functionsAt('after'), isSameFunction)) {
    if (!name.startsWith('__sg_')) changes.functions.set(name, definition)
  }
  const [settingsBefore, settings] = ['before', 'after'].map((when) => String(reports.get(`${when}-settings`)))
  if (settings !== settingsBefore) {
    const changed = differences(readSettings(settingsBefore), readSettings(settings))
    changes.settings = new Map(changed.map(([name, text]) => [name, text === null ? null : { text }]))
  }
  if (cwd !== cwdBefore && cwd.startsWith('/')) changes.cwd = cwd
  const [umaskBefore, umask] = ['before', 'after'].map((when) => reports.get(`${when}-umask`)?.toString().trim())
  if (umask !== umaskBefore) changes.umask = umask
  return changes
}

/** Keys each line of `__sg_settings` by what it sets: `alias k`, `shopt dotglob`, `set noclobber` or `ulimit -Sn`. */
function readSettings(dump = ''): Map<string, string> {
  const lines = dump.matchAll(/^(?:(alias) -- ([^=]+)=.*|(shopt|set) [-+]\w (\w+)|(ulimit) (-\w+) \w+)$/gm)
  return new Map([...lines].map(([text, ...words]) => [words.filter(Boolean).join(' '), text]))
}

export function differences<T>(
  before: Map<string, T>,
  after: Map<string, T>,
  isSame: (a: T, b?: T) => boolean = Object.is,
): [string, T | null][] {
  const changed = [...after].filter(([name, thing]) => !isSame(thing, before.get(name)))
  const removed = [...before.keys()].filter((name) => !after.has(name))
  return [...changed, ...removed.map((name): [string, null] => [name, null])]
}

function toVariable(name: string, { flags, quoted }: Declaration): OpenVariable {
  const exported = flags.includes('x')
  // The read-only attribute is dropped, because it would keep the cell from being run again.
  const attributes = flags.replace(/[rt]/g, '')
  if (/[aA]/.test(attributes)) {
    // The assignment is quoted whole, because after `builtin` bash does not read parentheses as an array.
    const elements = quoteBytes(Buffer.from(quoted, 'latin1'))
    return { declaration: `declare -${attributes} ${name}=${elements}`, exported: false }
  }
  const bytes = unquote(quoted)
  const value = bytes.toString()
  if (isUtf8(bytes) && ['', 'x'].includes(attributes)) return { value, exported }
  return { declaration: `declare -${attributes || '-'} ${name}=${quoteBytes(bytes)}`, value, exported }
}
