import remarkGfm from 'remark-gfm'
import remarkStringify, { type Options } from 'remark-stringify'
import { unified } from 'unified'
import { wrapAnsi } from 'fast-wrap-ansi'
import { printable } from '../../../src/report/printable.ts'
import { nodesOf, readMarkdown } from '../../../src/runbook/syntax/tree.ts'
import { indent, type Screen } from './screen.ts'

/** Markdown is made to be read as it is, so this only wraps it and turns its emphasis into the terminal's. */
export function formatProse(markdown: string, screen: Screen): string {
  const handlers: Options['handlers'] = {
    text: ({ value }) => value.replaceAll('\n', ' '),
    inlineCode: ({ value }) => (screen.stream.isTTY ? screen.style('cyan', value) : `\`${value}\``),
    code: ({ value }) => indent(value, '    '),
    strong: (node, _, state, info) => screen.style('bold', state.containerPhrasing(node, info)),
    heading: (node, _, state, info) => screen.style('bold', state.containerPhrasing(node, info)),
    link: (node, _, state, info) => [...new Set([state.containerPhrasing(node, info), node.url])].join(' → '),
    paragraph: (node, _, state, info) => wrap(state.containerPhrasing(node, info), screen.width - 2 - info.lineShift),
    containerDirective: (node, _, state, info) =>
      `${screen.style(['bold', 'yellow'], `${node.name}:`)} ${state.containerFlow(node, info)}`,
  }
  try {
    const writer = unified().use(remarkGfm).use(remarkStringify, { handlers, bullet: '-' })
    const tree = readMarkdown(printable(markdown))
    // An entity such as `&#27;` becomes its character only now.
    for (const node of nodesOf(tree))
      Object.assign(
        node,
        'value' in node && { value: printable(node.value) },
        'url' in node && { url: printable(node.url) },
      )
    return writer.stringify(tree).trimEnd()
  } catch {
    // Another tool's syntax has no writer, and reads well enough as it was typed.
    return printable(markdown)
  }
}

/** No character is wider than two columns, so a short text need not be measured. */
function wrap(text: string, width: number): string {
  return 2 * text.length <= width ? text.trim() : wrapAnsi(text, width)
}
