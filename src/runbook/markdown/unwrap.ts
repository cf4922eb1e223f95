import type { Code } from 'mdast'

/** Python-Markdown labels an indented block on its first line. */
const INDENTED_LABEL = /^\s*:::([\w+-]+)[^\n]*\n/
/** MyST has a directive's options at the top of its text. */
const MYST_OPTIONS = /^(?:---\n[^]*?\n---\n|(?::[\w-]+:.*\n)*)\n*/
/** Quarto has a chunk's options in comments at its top. */
const QUARTO_OPTIONS = /^(?:#\|.*\n)+\n*/
const WHOLE_FENCE = /^\s*(`{3,}|~{3,}) *(\S*) *(.*)\n((?:(?!\s*\1).*\n)*)\s*\1\s*$/

/** The options that a dialect keeps at the top of a block's text, by their names. */
export function optionsInside({ lang, value }: Code): [name: string, value: string][] {
  const [head = ''] =
    (lang?.startsWith('{') && MYST_OPTIONS.exec(`${value}\n`)?.[0].match(/.[^]*/)) || QUARTO_OPTIONS.exec(value) || []
  return [...head.matchAll(/^(?:#\| *|:)?([\w.-]+): *(.*(?:\n(?:#\|)? *- .*)*)/gm)].map(([, name = '', text = '']) => [
    name,
    text.trim(),
  ])
}

/** Moves the label and the options that some dialects keep in a block's text out of it. Returns how many lines went. */
export function unwrap(block: Code): number {
  const { value } = block
  const cut = (head: string, rest = value.slice(head.length)): number => {
    const indent = rest
      .split('\n')
      .reduce((least, line) => Math.min(least, line.trim() ? line.search(/\S/) : least), Infinity)
    block.value = rest.replace(/^ +/gm, (spaces) => spaces.slice(indent)).trimEnd()
    return head.split('\n').length - 1
  }
  if (block.lang === '{terminal}') {
    const [options = ''] = MYST_OPTIONS.exec(`${value}\n`) ?? []
    const [, input] = /^:input: (.*)/m.exec(options) ?? []
    // The command is an option or, in later versions of this directive, the first line. The rest is output.
    if (input === undefined) return cut(options, `$ ${value.slice(options.length)}`)
    return cut(options.slice(0, -1), `$ ${input}\n${value.slice(options.length).replace(/^:input:/gm, '$')}`)
  }
  if (block.lang && QUARTO_OPTIONS.test(value)) return cut(QUARTO_OPTIONS.exec(value)?.[0] ?? '')
  if (block.lang) return /^\{[\w-]+\}$/.test(block.lang) ? cut(MYST_OPTIONS.exec(value)?.[0] ?? '') : 0
  const [head, label] = INDENTED_LABEL.exec(value) ?? []
  if (head) {
    block.lang = label
    return cut(head)
  }
  // A fence that is indented too far is, to Markdown, the text of an indented block.
  const [, marker, lang, meta, inside] = WHOLE_FENCE.exec(value) ?? []
  if (!marker) return cut('')
  Object.assign(block, { lang, meta })
  return cut('\n', inside)
}
