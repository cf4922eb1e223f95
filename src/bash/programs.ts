// Finds the variables that a command sets for another program, and not in its own shell.
import type { Command, Word } from 'unbash'
import { wordsOf } from './tree.ts'

const RUNS_SCRIPTS = /^([\w/]*\/)?((ba|z|da|a)?sh|ssh|su)$/
/** Matches `NAME=$(…)`, also where it is escaped for a shell that is to get it later. */
const FETCHING = /(?<![\w=-])(\w+)=\\?"?\\?(?:\$\(|`)/g

/** The words with which `env` or `sudo` is given variables: `NAME=value`, or `$(…)` for several. */
export function environmentWordsOf({ name, args }: Command): Word[] {
  if (!['env', 'sudo'].includes(name?.value ?? '')) return []
  const words = args.filter((arg): arg is Word => arg.type === 'Word')
  const program = words.findIndex(({ value }) => !/^(-|\w+=|\$\()/.test(value))
  return words.slice(0, program < 0 ? undefined : program).filter(({ value }) => !value.startsWith('-'))
}

/** The variables that get a command's output in a script which this command hands to another shell. */
export function namesFetchedInScripts(command: Command): string[] {
  const words = wordsOf(command)
  if (!words.some((word) => RUNS_SCRIPTS.test(word))) return []
  const scripts = [...words, ...command.redirects.map((each) => (each.type === 'HereDoc' ? each.body.text : ''))]
  return scripts.flatMap((text) => [...text.matchAll(FETCHING)].map(([, name = '']) => name))
}
