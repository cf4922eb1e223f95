// Some tools keep their target in a file, which a command in any other terminal can switch. This reads those files.
import os from 'node:os'
import path from 'node:path'
import { parse } from 'yaml'
import type { Use } from '../../../src/contexts/rules.ts'
import { TOOLS, type Tool, type ToolName } from '../../../src/contexts/tools.ts'
import { FIRST_FOLDER } from '../../../src/run/actions/context-uses.ts'
import type { Contexts } from '../../../src/plan/plan.ts'
import { fillIfKnown, type Lookup } from '../../../src/plan/template.ts'
import { isFolder } from '../../system/folders.ts'
import { textIfReadable } from '../../system/user-file.ts'

interface Settings {
  context?: string
  'current-context'?: string
  currentContext?: string
  contexts?: { name?: string; context?: { cluster?: string; namespace?: string } }[]
  clusters?: { name?: string; cluster?: { server?: string } }[]
  subscriptions?: { name?: string; isDefault?: boolean }[]
}

const LENIENT = { uniqueKeys: false, logLevel: 'error' } as const

/** A large kubeconfig takes a while to parse, and is looked at for each cell. */
const parsed = new Map<string, { text: string; settings: Settings }>()

function settingsIn(file: string): Settings | undefined {
  const text = textIfReadable(file)
  if (text === undefined) return undefined
  try {
    if (parsed.get(file)?.text !== text) parsed.set(file, { text, settings: Object(parse(text, LENIENT)) as Settings })
    return parsed.get(file)?.settings
  } catch {
    // The tool cannot read such a file either, and so reaches no target.
    return undefined
  }
}

function listed<T>(list: T[] | undefined): T[] {
  return Array.isArray(list) ? list.filter(Boolean) : []
}

/** Many clusters call their context `default`, so its server is part of it. The first file that says a thing wins. */
function kubernetesContext(files: string, named?: string): string | undefined {
  const all = files.split(path.delimiter).flatMap((file) => settingsIn(file) ?? [])
  const current = named ?? all.map((settings) => settings['current-context']).find(Boolean)
  const { context } = all.flatMap(({ contexts }) => listed(contexts)).find(({ name }) => name === current) ?? {}
  const { cluster } =
    all.flatMap(({ clusters }) => listed(clusters)).find(({ name }) => name === context?.cluster) ?? {}
  if (named && !context) return undefined
  const details = [cluster?.server, context?.namespace && `namespace ${context.namespace}`].filter(Boolean)
  return current && (details.length ? `${current} (${details.join(', ')})` : String(current))
}

const READERS: Record<ToolName, (place: string) => string | undefined> = {
  kubectl: kubernetesContext,
  talosctl: (file) => settingsIn(file)?.context,
  docker: (folder) =>
    isFolder(folder) ? settingsIn(path.join(folder, 'config.json'))?.currentContext || 'default' : undefined,
  gcloud(folder) {
    const active = textIfReadable(path.join(folder, 'active_config'))?.trim()
    const settings = active && textIfReadable(path.join(folder, 'configurations', `config_${active}`))
    return /^project\s*=\s*(\S+)/m.exec(settings ?? '')?.[1]
  },
  az: (folder) =>
    listed(settingsIn(path.join(folder, 'azureProfile.json'))?.subscriptions).find(({ isDefault }) => isDefault)?.name,
  terraform: (folder) =>
    isFolder(folder) ? textIfReadable(path.join(folder, 'environment'))?.trim() || 'default' : undefined,
}

const NAME = /^(\S+)'s context in (.*)$/s
/** A context of kubectl that a command names. It is not switched, but its server or namespace may be changed. */
const OF_NAMED = /^the context (\S+) in (.*)$/s

/** The name of the context that this use means in a cell with these values. A word that cannot be filled in is left out. */
export function contextName({ tool, file, folders }: Use, given: Lookup, cwd: string): string {
  let folder = cwd
  const lookup: Lookup = (name) => (name === FIRST_FOLDER ? cwd : name === 'PWD' ? folder : given(name))
  for (const entered of folders) folder = path.resolve(folder, fillIfKnown(entered, lookup) ?? '.')
  const { variable, usual } = TOOLS.find(({ name }) => name === tool) as Tool
  const places =
    fillIfKnown(file, lookup) || lookup(variable) || usual.replace('~', () => lookup('HOME') ?? os.homedir())
  const whole = places.split(path.delimiter).flatMap((place) => (place ? path.resolve(folder, place) : []))
  return `${tool}'s context in ${whole.join(path.delimiter)}`
}

/** The name of the context that `--context` chooses in the files of this current one. */
export function namedContext(current: string, context: string): string {
  return `the context ${context} in ${NAME.exec(current)?.[2]}`
}

/** The names of all the contexts in the files of this current one. */
export function everyContext(current: string): string[] {
  const files = NAME.exec(current)?.[2]?.split(path.delimiter) ?? []
  const contexts = files.flatMap((file) => listed(settingsIn(file)?.contexts))
  return contexts.flatMap(({ name }) => (name ? namedContext(current, name) : []))
}

export function isInFilesOf(current: string, name: string): boolean {
  return toolOf(current) === 'kubectl' && OF_NAMED.exec(name)?.[2] === NAME.exec(current)?.[2]
}

export function toolOf(name: string): string | undefined {
  return NAME.exec(name)?.[1]
}

/** What these contexts are now. One that is not set is left out, since its tool then reaches no target. */
export function readContexts(names: string[]): Contexts {
  return Object.fromEntries(
    names.flatMap((name) => {
      const [, tool = '', place = ''] = NAME.exec(name) ?? []
      const [, named, files = ''] = OF_NAMED.exec(name) ?? []
      const context = named
        ? kubernetesContext(files, named)
        : Object.hasOwn(READERS, tool) && READERS[tool as ToolName](place)
      return context ? [[name, String(context)]] : []
    }),
  )
}

/** Those of these contexts that are others now, as they are now. */
export function switchedSince(remembered: Contexts): Contexts | undefined {
  const present = Object.entries(readContexts(Object.keys(remembered)))
  const switched = present.filter(([name, context]) => context !== remembered[name])
  return switched.length ? Object.fromEntries(switched) : undefined
}
