// Some tools keep their target in a file, which a command in any other terminal can switch. This reads those files.
import os from 'node:os'
import path from 'node:path'
import { parse } from 'yaml'
import type { Contexts } from '../../../src/plan/plan.ts'
import type { Lookup } from '../../../src/plan/template.ts'
import { isFolder } from '../../system/folders.ts'
import { textIfReadable } from '../../system/user-file.ts'

export interface Tool {
  name: string
  /** Matches the programs that follow this tool's context. */
  programs: RegExp
  /** Matches the commands that choose its context, whatever it was. */
  selects: RegExp
  /** Matches the other commands that may change it. */
  writes?: RegExp
  /** The option that names another file. */
  flag?: string
  /** The variable that names the tool's file or folder, and where that is otherwise. */
  variable: string
  usual: string
  read(place: string): string | undefined
}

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
function kubernetesContext(files: string): string | undefined {
  const all = files.split(path.delimiter).flatMap((file) => settingsIn(file) ?? [])
  const current = all.map((settings) => settings['current-context']).find(Boolean)
  const { context } = all.flatMap(({ contexts }) => listed(contexts)).find(({ name }) => name === current) ?? {}
  const { cluster } =
    all.flatMap(({ clusters }) => listed(clusters)).find(({ name }) => name === context?.cluster) ?? {}
  const details = [cluster?.server, context?.namespace && `namespace ${context.namespace}`].filter(Boolean)
  return current && (details.length ? `${current} (${details.join(', ')})` : String(current))
}

/** Matches a command that writes to the place that this pattern names. */
const writing = (place: string): string => String.raw`(\b(cp|mv|scp|rsync|tee|ln|install|sed|yq)\b|>).*(${place})`

export const TOOLS: Tool[] = [
  {
    name: 'kubectl',
    programs: /\b(kubectl|helm|flux|cilium)\b/,
    selects: /\bconfig (use-context|use) |\bkubectx [\w"$]/,
    writes: new RegExp(
      String.raw`\bconfig (set|set-context|set-cluster) |\bkubens [\w"$]|[ -]kubeconfig(?<!--kubeconfig)\b|get-credentials|` +
        String.raw`\b(kind create|k3d cluster create|minikube start|eksctl create|oc login|kube login)\b|` +
        writing('KUBECONFIG|kube/|kubeconfig'),
    ),
    flag: '--kubeconfig',
    variable: 'KUBECONFIG',
    usual: '~/.kube/config',
    read: kubernetesContext,
  },
  {
    name: 'talosctl',
    programs: /\btalosctl\b/,
    selects: /\bconfig context /,
    writes: new RegExp(String.raw`\bconfig merge |\bgen config\b|${writing('TALOSCONFIG|talos/|talosconfig')}`),
    flag: '--talosconfig',
    variable: 'TALOSCONFIG',
    usual: '~/.talos/config',
    read: (file) => settingsIn(file)?.context,
  },
  {
    name: 'docker',
    programs: /\bdocker\b/,
    selects: /\bcontext use\b/,
    variable: 'DOCKER_CONFIG',
    usual: '~/.docker',
    read: (folder) =>
      isFolder(folder) ? settingsIn(path.join(folder, 'config.json'))?.currentContext || 'default' : undefined,
  },
  {
    name: 'gcloud',
    programs: /\b(gcloud|gsutil)\b/,
    selects: /\bconfig set (core\/)?project\b|\bconfigurations (activate|create)\b/,
    variable: 'CLOUDSDK_CONFIG',
    usual: '~/.config/gcloud',
    read(folder) {
      const active = textIfReadable(path.join(folder, 'active_config'))?.trim()
      const settings = active && textIfReadable(path.join(folder, 'configurations', `config_${active}`))
      return /^project\s*=\s*(\S+)/m.exec(settings ?? '')?.[1]
    },
  },
  {
    name: 'az',
    programs: /\baz\s/,
    selects: /\baz account set\b/,
    writes: /\baz login\b/,
    variable: 'AZURE_CONFIG_DIR',
    usual: '~/.azure',
    read: (folder) =>
      listed(settingsIn(path.join(folder, 'azureProfile.json'))?.subscriptions).find(({ isDefault }) => isDefault)
        ?.name,
  },
  {
    name: 'terraform',
    programs: /\b(terraform|tofu)\b/,
    selects: /\bworkspace (select|new)\b/,
    variable: 'TF_DATA_DIR',
    usual: '.terraform',
    read: (folder) =>
      isFolder(folder) ? textIfReadable(path.join(folder, 'environment'))?.trim() || 'default' : undefined,
  },
]

const NAME = /^(\S+)'s context in (.*)$/s

/** The name of the context that this tool would follow in a cell with these values. */
export function contextName({ name, variable, usual }: Tool, lookup: Lookup, cwd: string): string {
  const places = lookup(variable) || usual.replace('~', () => lookup('HOME') ?? os.homedir())
  const whole = places.split(path.delimiter).flatMap((place) => (place ? path.resolve(cwd, place) : []))
  return `${name}'s context in ${whole.join(path.delimiter)}`
}

export function toolOf(name: string): string | undefined {
  return NAME.exec(name)?.[1]
}

/** What these contexts are now. One that is not set is left out, since its tool then reaches no target. */
export function readContexts(names: string[]): Contexts {
  return Object.fromEntries(
    names.flatMap((name) => {
      const [, tool = '', place = ''] = NAME.exec(name) ?? []
      const context = TOOLS.find((each) => each.name === tool)?.read(place)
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
