import type { Code } from 'mdast'
import { CELL_OPTIONS, type FenceOption, hasCommand, optionsOf } from '../fences/options.ts'
import type { Source } from '../source/source.ts'

const SHELL_LABELS = ['sh', 'bash', 'shell', 'zsh', 'console', 'shell-session', 'shellsession']
/** Matches `key=value` or `"key": "value"`, the two forms in which Runme has written its settings. */
const SETTING = /"?(\w+)"?\s*[=:]\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s,}]*))/g
/** Matches an option with its value, which may hold a `${NAME}`, or else captures another tool's `{…}`. */
const OPTION_OR_BRACES = /[\w-]+=(?:"[^"]*"|'[^']*'|\S*)|(\{(?:"(?:[^"\\]|\\.)*"|[^{}"])*\})/g

/** What a fence's first line says, in a file that was not written for Stepgate. */
export interface Info {
  lang?: 'sh' | 'zx'
  /** The options that Stepgate knows. */
  options: FenceOption[]
  /** The other options that stand outside braces. */
  others: FenceOption[]
  name?: string
  cwd?: string
  isExcluded: boolean
  /** A Stepgate option that stands inside the braces, where it is not read. */
  unread?: string
}

export function readInfo(source: Source, fence: Code): Info {
  const [label = ''] = (fence.lang ?? '').toLowerCase().split('{')
  const line = `${fence.lang ?? ''} ${fence.meta ?? ''}`
  const braces = [...line.matchAll(OPTION_OR_BRACES)].map(([, group = '']) => group).join(' ')
  const meta = line
    .replace(OPTION_OR_BRACES, (whole, group) => (group ? ' ' : whole))
    .replace(/^\S*/, '')
    .trim()
  const inBraces: string[] = braces.replace(/[=:]\s*("(?:[^"\\]|\\.)*"|[^\s,}]*)/g, ' ').match(/[\w-]+/g) ?? []
  const written = optionsOf(source, { ...fence, meta })
  const options = written.filter(({ name, value }) =>
    name === 'with' ? value !== undefined : Object.hasOwn(CELL_OPTIONS, name),
  )
  const others = written.filter((option) => !options.includes(option))
  const settings = new Map([
    ...others.map(({ name, value = 'true' }) => [name, value] as const),
    ...[...braces.matchAll(SETTING)].map(([, key, ...values]) => [key, values.find(Boolean) ?? ''] as const),
  ])
  return {
    lang: label === 'zx' ? 'zx' : SHELL_LABELS.includes(label) || hasCommand(options) ? 'sh' : undefined,
    options,
    others,
    name: settings.get('name') || undefined,
    cwd: settings.get('cwd') || undefined,
    isExcluded:
      settings.get('excludeFromRunAll') === 'true' ||
      [...options.map(({ name }) => name), ...inBraces].includes('norun'),
    unread: inBraces.find((name) => name !== 'title' && Object.hasOwn(CELL_OPTIONS, name)),
  }
}
