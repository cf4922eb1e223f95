import type { Code } from 'mdast'
import { CELL_OPTIONS, type FenceOption, hasCommand, optionsOf } from '../fences/options.ts'
import type { Source } from '../source/source.ts'
import { isHarmless, switchesOff } from './foreign-options.ts'

const SCRIPT_LABELS = 'sh bash shell zsh shellscript shell-script'.split(' ')
const SESSION_LABELS = 'console terminal shell-session shellsession shell_session sh-session bash-session'.split(' ')
/** Matches a label as GitHub, MyST (`{code-block} bash`), Pandoc (`{#id .bash}`) or R Markdown (`{bash}`) has it. */
const LABEL =
  /^(?:\{(?:code-block|code-cell|code|sourcecode|prompt)\}\s*|\{\s*(?:#\S+\s+)?\.?|\.)?(?:language-)?([\w+#-]*)(?![\w+#-]*=\S)/
/** Matches `key=value` or `"key": "value"`, the two forms in which Runme has written its settings. */
const SETTING = /"?([\w-]+)"?\s*[=:]\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s,}]*))/g
/** Matches an option with its value, which may hold a `${NAME}`, or else captures another tool's `{…}`. */
const OPTION_OR_BRACES = /[\w-]+=(?:"[^"]*"|'[^']*'|\S*)|(\{(?:"(?:[^"\\]|\\.)*"|[^{}"])*\})/g

/** What a fence's first line says, in a file that was not written for Stepgate. */
export interface Info {
  /** The label in lower case. It is empty where there is none. */
  label: string
  lang?: 'sh' | 'zx'
  isSession: boolean
  /** The options that Stepgate knows. */
  options: FenceOption[]
  /** The other options that stand outside braces. */
  others: FenceOption[]
  name?: string
  cwd?: string
  prompt?: string
  interpreter?: string
  isExcluded: boolean
  /** Whether it has `run`, by which its author settles every doubt. */
  isMeant: boolean
  /** Another tool's option, which is not known to leave the block as it is. */
  unknown?: string
  /** A Stepgate option that stands inside the braces, where it is not read. */
  unread?: string
}

/** @param inside The options that stood at the top of the block's text. */
export function readInfo(source: Source, fence: Code, inside: [string, string][] = []): Info {
  const line = `${fence.lang ?? ''} ${fence.meta ?? ''}`
  const [head = '', label = ''] = LABEL.exec(line.toLowerCase()) ?? []
  const braces = [...line.matchAll(OPTION_OR_BRACES)].map(([, group = '']) => group).join(' ')
  const meta = (head.includes('}') ? line.slice(head.length) : line)
    .replace(OPTION_OR_BRACES, (whole, group) => (group ? ' ' : whole))
    .replace(/^\S*/, '')
    .trim()
  const inBraces: string[] = braces.replace(/[=:]\s*("(?:[^"\\]|\\.)*"|[^\s,}]*)/g, ' ').match(/[\w-]+/g) ?? []
  const written = optionsOf(source, { ...fence, meta })
  const options = written.filter(({ name, value }) =>
    name === 'with' ? value !== undefined : Object.hasOwn(CELL_OPTIONS, name),
  )
  const isMeant = written.some(({ name, value }) => name === 'run' && value === undefined)
  const others = written.filter((option) => !options.includes(option) && !(isMeant && option.name === 'run'))
  const settings = new Map([
    ...others.map(({ name, value = 'true' }) => [name, value] as const),
    ...[...braces.matchAll(SETTING)].map(([, key = '', ...values]) => [key, values.find(Boolean) ?? ''] as const),
  ])
  // R Markdown's first bare word is the chunk's name, and the label's own word is no option.
  const flags = [...(fence.lang ?? '').split(/[,:]/).slice(1), ...(/^\{\w/.test(line) ? [] : inBraces)].filter(
    (name) =>
      /^[a-z][\w-]*$/i.test(name) &&
      !settings.has(name) &&
      !line.includes(`#${name}`) &&
      !head.includes(name.toLowerCase()),
  )
  const foreign = [...settings, ...inside, ...flags.map((name) => [name, 'true'] as const)]
  const isSession = SESSION_LABELS.includes(label)
  const isShell = isSession || SCRIPT_LABELS.includes(label) || hasCommand(options)
  return {
    label,
    lang: label === 'zx' ? 'zx' : isShell ? 'sh' : undefined,
    isSession,
    options,
    others,
    name: settings.get('name') || undefined,
    cwd: settings.get('cwd') || undefined,
    prompt: settings.get('data-prompt')?.trim(),
    interpreter: settings.get('interpreter') || undefined,
    isExcluded:
      foreign.some(switchesOff) ||
      [...options.map(({ name }) => name), ...inBraces, ...(fence.lang ?? '').split(',')].includes('norun'),
    isMeant,
    unknown: foreign.find((option) => !isHarmless(option))?.[0],
    // `timeout` and `title` are common in other tools, and a cell that runs without them does no harm.
    unread: inBraces.find((name) => !['title', 'timeout'].includes(name) && Object.hasOwn(CELL_OPTIONS, name)),
  }
}
