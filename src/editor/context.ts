// Says which words may stand at a place. It looks at the text alone, since a file that is being typed does not parse.
import { FLAGS } from '../runbook/elements/attributes.ts'
import { CELL_OPTIONS } from '../runbook/fences/options.ts'
import {
  ATTRIBUTE_WORDS,
  CELL_WORDS,
  COMPONENT_WORDS,
  EXPECT_WORDS,
  LABEL_WORDS,
  VARIABLE_WORDS,
  type Words,
} from './vocabulary.ts'

export interface Offer {
  kind: 'component' | 'option' | 'variable'
  words: Words
  /** What follows a word that takes a value. */
  suffixOf?: (word: string) => string
}

const FENCE = /^[\s>]*(`{3,}|~{3,})/
const BEFORE_VARIABLE = /(\$\{?|\bvars\.|\benv\.|\b(?:of|collect)="(?:\w+, *)*|\bwhen="!?|(?<![\w-])on=")\w*$/

function isInFence(above: string[]): boolean {
  let open: string | undefined
  for (const line of above) {
    const [, marker] = FENCE.exec(line) ?? []
    if (marker && (!open || marker.startsWith(open))) open = open ? undefined : marker
  }
  return open !== undefined
}

/** @param before The file's text as far as the cursor. */
export function offerAt(before: string, variables: () => Words): Offer | undefined {
  const lines = before.split('\n')
  const line = lines.pop() ?? ''
  if (BEFORE_VARIABLE.test(line)) return { kind: 'variable', words: { ...VARIABLE_WORDS, ...variables() } }
  if (isInFence(lines)) return undefined
  const [, , label, rest] = /^[\s>]*(`{3,}|~{3,})(\S*)(\s.*)?$/.exec(line) ?? []
  if (label !== undefined) {
    if (rest === undefined) return { kind: 'option', words: LABEL_WORDS }
    if (/=\S*$|=(["'])(?!.*\1)/.test(rest)) return undefined
    const takesValue = (word: string): boolean => CELL_OPTIONS[word] !== undefined || ['stream', 'rows'].includes(word)
    return {
      kind: 'option',
      words: label === 'expect' ? EXPECT_WORDS : CELL_WORDS,
      suffixOf: (word) => (takesValue(word) ? '=' : ''),
    }
  }
  if (/<\/?\w*$/.test(line)) return { kind: 'component', words: COMPONENT_WORDS }
  const [, name = ''] =
    /<([A-Z]\w*)(?:\s+[\w-]+(?:="[^"]*"|='[^']*')?)*\s*$/.exec([...lines.slice(-20), line].join('\n')) ?? []
  const words = Object.hasOwn(ATTRIBUTE_WORDS, name) ? ATTRIBUTE_WORDS[name] : undefined
  return words && { kind: 'option', words, suffixOf: (word) => (FLAGS.includes(word) ? '' : '=') }
}
