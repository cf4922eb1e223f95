// Writes Markdown's prose as MDX, in which `{` and `<` have a meaning.
import type { Code, Nodes, RootContent } from 'mdast'
import remarkDirective from 'remark-directive'
import remarkGfm from 'remark-gfm'
import remarkMdx from 'remark-mdx'
import remarkStringify from 'remark-stringify'
import { unified } from 'unified'
import { isComment } from '../runbook/elements/markup.ts'
import { intendedLabel } from '../runbook/fences/fence.ts'
import { fence } from '../runbook/fences/write.ts'
import { TAB, TABS } from '../runbook/markdown/dialects.ts'
import { alertIn } from '../runbook/syntax/alerts.ts'
import { childrenOf, isElement } from '../runbook/syntax/tree.ts'

/** These tags only change how their text looks, so the text stays and they go. Any other tag is kept as text. */
const LOOKS = /<\/?(?:b|i|u|em|strong|kbd|code|span|div|p|br|center|details|summary)(?:\s[^<>]*)?\/?>/gi
const HOLDS_PHRASES = [
  'paragraph',
  'heading',
  'tableCell',
  'emphasis',
  'strong',
  'delete',
  'link',
  'linkReference',
  'mdxJsxTextElement',
]

/** To MDX, a line that starts with "import" or "export" is code. */
const MODULE_WORDS = [
  { atBreak: true, character: 'i', after: 'mport ' },
  { atBreak: true, character: 'e', after: 'xport ' },
]

function writeCode({ lang, meta, value }: Code): string {
  return fence([lang, meta].filter(Boolean).join(' '), value)
}

const writer = unified()
  .use(remarkGfm, { tablePipeAlign: false })
  .use(remarkDirective)
  .use(remarkMdx)
  .use(remarkStringify, { bullet: '-', rule: '-', unsafe: MODULE_WORDS, handlers: { code: writeCode } })

export function comment(text: string): string {
  return `{/* ${text.replaceAll('*/', '* /').replaceAll('```', '~~~')} */}`
}

export function strong(text: string): RootContent {
  return { type: 'paragraph', children: [{ type: 'strong', children: [{ type: 'text', value: text }] }] }
}

export function noteOf(name: string, children: RootContent[]): RootContent {
  return { type: 'containerDirective', name, children } as RootContent
}

/** The title of a tab or a note, where it does not stand among its children already. */
export function titleOf(node: Nodes): RootContent[] {
  if (node.type !== 'containerDirective') return []
  return node.name === TAB ? [strong(node.attributes?.label ?? 'Alternative')] : []
}

function shown({ lang, meta, value }: Code): Code {
  const [label = 'text'] = /[\w+#-]+/.exec(lang?.startsWith('{') && meta ? meta : (lang ?? '')) ?? []
  return { type: 'code', lang: label, meta: intendedLabel(label) ? 'norun' : undefined, value }
}

function cleaned(node: RootContent, isInline: boolean): RootContent[] {
  const asText = (value: string): RootContent[] => {
    const text = { type: 'text' as const, value }
    return value.trim() ? [isInline ? text : { type: 'paragraph', children: [{ ...text, value: value.trim() }] }] : []
  }
  if (node.type === 'code') return [shown(node)]
  if (['yaml', 'toml'].includes(node.type)) return []
  if (node.type === 'html') {
    const [, remark] = /^\s*<!--((?:(?!-->)[^])*)-->\s*$/.exec(node.value) ?? []
    if (remark !== undefined)
      return [
        { type: isInline ? 'mdxTextExpression' : 'mdxFlowExpression', value: comment(remark.trim()).slice(1, -1) },
      ]
    if (!isInline && /<(pre|table)[\s>]|```/.test(node.value))
      return [{ type: 'code', lang: 'html', value: node.value }]
    return /^<br/i.test(node.value) && isInline ? [{ type: 'text', value: ' ' }] : asText(node.value.replace(LOOKS, ''))
  }
  if (node.type === 'mdxFlowExpression' || node.type === 'mdxTextExpression')
    return isComment(node) ? [node] : asText(`{${node.value}}`)
  const alert = node.type === 'blockquote' && alertIn(node)
  if (alert) return cleaned(noteOf(alert.name, alert.rest.children), isInline)
  if (!('children' in node)) return [node]
  const children = childrenOf(node).flatMap((child) => cleaned(child, HOLDS_PHRASES.includes(node.type)))
  if (isElement(node) || (node.type === 'containerDirective' && [TAB, TABS].includes(node.name)))
    return [...titleOf(node), ...children]
  return [{ ...node, children } as RootContent]
}

export function proseOf(nodes: RootContent[]): string {
  return writer.stringify({ type: 'root', children: nodes.flatMap((node) => cleaned(node, false)) }).trim()
}

export function tag(name: string, attributes: Record<string, string | undefined>, blocks: string[]): string {
  const written = Object.entries(attributes).map(([key, value]) => {
    const text = value?.replace(/&(?=#?\w+;)/g, '&amp;').replace(/\s+/g, ' ')
    if (text === undefined) return ''
    return text.includes('"') && !text.includes("'")
      ? ` ${key}='${text}'`
      : ` ${key}="${text.replaceAll('"', '&quot;')}"`
  })
  return [`<${name}${written.join('')}>`, ...blocks.filter(Boolean), `</${name}>`].join('\n\n')
}
