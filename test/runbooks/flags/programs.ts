// Holds a command line against the real program's help. The line itself is never run.
import { execFileSync } from 'node:child_process'
import os from 'node:os'
import path from 'node:path'
import { toolPath } from '../../support/tools.ts'
import { LAUNCHERS } from './shell.ts'

export const TOOL_OF = {
  talosctl: 'talosctl',
  tofu: 'opentofu',
  kubectl: 'kubernetes-client',
  etcdctl: 'etcd-new',
} as const
type Program = keyof typeof TOOL_OF

const ALIASES = new Map(['terraform', '$TF', '${TF}'].map((name) => [name, 'tofu']))
const helps = new Map<string, string>()

/** The command from its program on, if that is one of the four. */
export function ownCommand(command: string[]): string[] | undefined {
  const words = command.map((word) => ALIASES.get(word) ?? word)
  const at = words.findIndex((word) => Object.hasOwn(TOOL_OF, word))
  return at === 0 || (at > 0 && LAUNCHERS.includes(words[0])) ? words.slice(at) : undefined
}

/** The subcommands and flags that the program does not know. */
export function unknownWords([name, ...words]: string[]): string[] {
  const program = name as Program
  const end = words.indexOf('--')
  const args = end < 0 ? words : words.slice(0, end)
  const subcommand: string[] = []
  for (const [at, word] of args.entries()) {
    const choices = subcommandsIn(help(program, subcommand))
    if (!choices.length) break
    if (choices.includes(word)) subcommand.push(word)
    else if (word.startsWith('-') || /^-[^=]+$/.test(args[at - 1] ?? '')) continue
    else return [word]
  }
  const known = flagsIn([subcommand, ...alsoTakes(program, subcommand)].map((each) => help(program, each)).join('\n'))
  const flags = args.flatMap((word) => /^--?[a-z][^=]*/i.exec(word) ?? [])
  // tofu takes each of its flags with one dash or two.
  return flags.filter((flag) => !known.includes(program === 'tofu' ? flag.replace('--', '-') : flag))
}

/** Where a program lists more flags that this subcommand takes. */
function alsoTakes(program: Program, [first]: string[]): string[][] {
  if (program === 'kubectl') return [['options']]
  if (program === 'tofu') return first === 'apply' ? [[], ['plan']] : [[]]
  return []
}

function help(program: Program, subcommand: string[]) {
  const key = [program, ...subcommand].join(' ')
  if (!helps.has(key)) {
    const file = path.join(path.dirname(toolPath(TOOL_OF[program])), program)
    const args = key === 'kubectl options' ? subcommand : [...subcommand, '--help']
    const env = { HOME: path.join(os.tmpdir(), 'stepgate-no-home'), CHECKPOINT_DISABLE: '1' }
    helps.set(key, execFileSync(file, args, { env, encoding: 'utf8', stdio: 'pipe' }))
  }
  return helps.get(key)!
}

function subcommandsIn(text: string) {
  // talosctl groups its commands under headings of its own.
  const lists = text.match(/^(?:(?!\s).*commands.*|Manage running .*|Local Talos .*):\n(?:[ \t]+.*\n)+/gim) ?? []
  return lists.flatMap((list) => [...list.matchAll(/^(?: {2,4}|\t)([a-z][\w-]*)/gm)].map(([, name]) => name))
}

/** Only where a flag is defined, at the start of its line: descriptions and examples name other commands' flags. */
function flagsIn(text: string) {
  const lines = text.matchAll(/^ {2,6}(?:(-\w), )?(--?[a-z][\w-]*)/gim)
  return [...lines].flatMap(([, short, long]) => [short, long])
}
