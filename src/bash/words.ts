// Says what the words of a bash command are made of.
import type { Command, SyntaxNode, Word, WordPart } from 'unbash'
import { wordsOf } from './tree.ts'

/** The parts of a word, with its double quotes opened. */
function piecesOf(word: Word): WordPart[] {
  return (word.parts ?? []).flatMap((part): WordPart[] => (part.type === 'DoubleQuoted' ? [...part.parts] : [part]))
}

/** The parts of a word whose text is known only when it runs. */
export function expansionsIn(word: Word): WordPart[] {
  return piecesOf(word).filter(({ type }) => /(Simple|Parameter|Command|Arithmetic)Expansion|Substitution/.test(type))
}

/** The variable whose value, or a part of it, this expansion gives. */
export function variableIn(part: WordPart | undefined): string | undefined {
  const name = part?.type === 'ParameterExpansion' && !part.prefix ? part.parameter : undefined
  return /^[A-Za-z_]\w*$/.exec(part?.type === 'SimpleExpansion' ? part.text.slice(1) : (name ?? ''))?.[0]
}

/** Programs that only cut, decode or pick from the text that they are given. */
const FILTERS = /^(jq|yq|cut|sed|awk|e?grep|tr|head|tail|cat|base64|xargs|python3?|perl|xmllint|read)$/

/** The variable that this word is, or is cut from, as in `${CREDS#*:}` or `$(jq -r .token <<<"$CREDS")`. */
export function sourceOfWord(word: Word): string | undefined {
  const [piece, ...others] = piecesOf(word)
  if (others.length) return undefined
  return piece?.type === 'CommandExpansion' ? sourceOfOutput(piece.script) : variableIn(piece)
}

/** The variable whose value this code prints, through nothing but filters. */
export function sourceOfOutput(node: SyntaxNode | undefined): string | undefined {
  if (node?.type === 'Script') return sourceOfOutput(node.commands.at(-1)?.command)
  const [first, ...rest] = node?.type === 'Pipeline' ? node.commands : [node]
  const isFilter = (each?: SyntaxNode): boolean => each?.type === 'Command' && FILTERS.test(each.name?.value ?? '')
  if (first?.type !== 'Command' || !rest.every(isFilter)) return undefined
  const given = isFilter(first)
    ? first.redirects.flatMap((redirect) => (redirect.type === 'HereString' && redirect.target) || [])
    : first.args.filter((arg): arg is Word => arg.type === 'Word' && expansionsIn(arg).length > 0)
  const isPrinted = isFilter(first) || ['echo', 'printf'].includes(first.name?.value ?? '')
  return isPrinted && given.length === 1 && given[0] ? sourceOfWord(given[0]) : undefined
}

export interface Read {
  names: string[]
  /** The value of each option that was given. One that takes none has an empty text. */
  options: Record<string, string>
}

/** The options and variables of a `read`. */
export function readOf(command: Command): Read {
  const args = wordsOf(command).slice(wordsOf(command).indexOf('read') + 1)
  const options: Read['options'] = {}
  for (let word; (word = /^-([ersE]*)([adinNptu]?)(.*)/s.exec(args[0] ?? ''));) {
    const [, plain = '', valued, attached] = word
    for (const letter of plain) options[letter] = ''
    args.shift()
    if (valued) options[valued] = attached || (args.shift() ?? '')
  }
  return { options, names: options.a ? [options.a] : args.length ? args : ['REPLY'] }
}
