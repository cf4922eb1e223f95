// Works out what a word of bash stands for, as far as that can be told without running anything.
import type { CommandArgument, Word, WordPart } from 'unbash'
import { variableIn } from '../../bash/words.ts'
import { startsAtHome, withHome } from '../../plan/home.ts'

/** A name that maps to `undefined` has a value which only a run can tell. `PWD` is the working folder. */
export type KnownValues = Map<string, string | undefined>

/** One argument of a command, after its word has been expanded. */
export interface Argument {
  written: string
  value: string | undefined
  offset: number
}

function valueOfParts(parts: readonly WordPart[], values: KnownValues): string | undefined {
  const texts = parts.map((part) => valueOfPart(part, values))
  return texts.includes(undefined) ? undefined : texts.join('')
}

function valueOfPart(part: WordPart, values: KnownValues): string | undefined {
  if (part.type === 'Literal' || part.type === 'SingleQuoted') return part.value
  if (part.type === 'DoubleQuoted') return valueOfParts(part.parts, values)
  const name = variableIn(part)
  if (name === undefined) return undefined
  if (part.type !== 'ParameterExpansion' || (!part.operation && !part.index)) return values.get(name)
  if (part.operation?.type !== 'Default' || part.operation.operator.endsWith('+')) return undefined
  const isUnset = !values.has(name) && !part.operation.operator.endsWith('?')
  return isUnset ? valueOfWord(part.operation.operand, values) : values.get(name) || undefined
}

export function valueOfWord(word: Word, values: KnownValues): string | undefined {
  const value = word.parts ? valueOfParts(word.parts, values) : word.value
  if (value === undefined || !word.text.startsWith('~')) return value
  const home = values.get('HOME')
  return home !== undefined && startsAtHome(value) ? withHome(value, home) : undefined
}

/** A variable outside quotes may give several arguments, as `$KUBECTL` does, or none, as `$SUDO` may. */
export function argumentsOf(word: CommandArgument, values: KnownValues): Argument[] {
  if (word.type === 'Assignment') {
    const text = word.value.type === 'Word' ? valueOfWord(word.value, values) : undefined
    return [{ written: word.text, value: text === undefined ? undefined : `${word.name}=${text}`, offset: word.pos }]
  }
  const value = valueOfWord(word, values)
  const pieces = value !== undefined && word.parts?.some(variableIn) ? value.split(/\s+/).filter(Boolean) : [value]
  return pieces.map((piece) => ({ written: word.value, value: piece, offset: word.pos }))
}

/** Each argument's value or, where that is not known, its text. */
export function textsOf(args: Argument[]): string[] {
  return args.map(({ value, written }) => value ?? written)
}

/** The path as seen from the working folder. It is not tidied, so that a secret in it can still be masked. */
export function pathIn(values: KnownValues, path: string | undefined): string | undefined {
  if (path === undefined || path.startsWith('/')) return path
  const folder = values.get('PWD')
  return folder === undefined ? undefined : `${folder}/${path}`
}

/** After code that may not have run, whatever it changed is no longer known. */
export function forgetChanges(values: KnownValues, branch: KnownValues): void {
  for (const [name, value] of branch) if (!values.has(name) || values.get(name) !== value) values.set(name, undefined)
}
