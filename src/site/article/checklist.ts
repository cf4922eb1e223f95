/** A CEL block as a list of the sentences in its comments, each of which a run can tick. */
import type { Element, ElementContent } from 'hast'
import { h } from 'hastscript'
import { toString } from 'mdast-util-to-string'
import { visit } from 'unist-util-visit'
import { entriesOf } from '../../expect/cel/read.ts'
import { checksum } from '../../plan/checksum.ts'
import type { CodeBlock } from './highlight.ts'

/** A long chain has no space in it, so a line may also end after a bracket or a bar, or before any dot of a chain but its first. */
const BETWEEN_NAMES = /(?<=[([]|\w\|)|(?=\.)(?<=[)\]]|\.\w+)/
/** A browser would end a line at the hyphen of such a name. One of this length still fits on a phone. */
const QUOTED_NAME = /^["'][\w-]{1,26}["']$/

export function checklistElement(body: string, codeBlock: CodeBlock): Element {
  const lines = body.split('\n')
  const items: Element[] = []
  let next = 0
  for (const { text, line, comment } of entriesOf(body)) {
    const above = lines.slice(next, line)
    // A comment that a blank line parts from the expression is not its sentence.
    items.push(...remarkElements(above.slice(0, above.findLastIndex((each) => !each.trim()) + 1)))
    const code = withBreaks(codeBlock(text, 'cel'))
    items.push(h('li.sg-check', h('div.sg-mark'), comment.trim() ? h('details', h('summary', comment), code) : code))
    next = line + text.split('\n').length
  }
  return h('ul.sg-checklist', { dataChecksum: checksum(body) }, items, remarkElements(lines.slice(next)))
}

function remarkElements(comments: string[]): Element[] {
  const words = comments.map((line) => line.replace(/^\s*\/\//, '').trim()).filter(Boolean)
  return words.length ? [h('li.sg-note', words.join(' '))] : []
}

function withBreaks(code: Element): Element {
  visit(code, 'element', (element) => {
    if (element.tagName === 'span' && QUOTED_NAME.test(toString(element))) element.properties.className = ['sg-name']
    element.children = element.children.flatMap((child): ElementContent[] => {
      if (child.type !== 'text') return [child]
      const pieces = child.value.split(BETWEEN_NAMES).map((value): ElementContent => ({ type: 'text', value }))
      return pieces.flatMap((piece, index) => (index ? [h('wbr'), piece] : [piece]))
    })
  })
  return code
}
