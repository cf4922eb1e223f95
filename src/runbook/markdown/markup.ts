// Finds the template tags, shortcodes, components, HTML elements and comments that stand around a document's blocks.
import type { Root } from 'mdast'
import { endOf, type Source, startOf } from '../source/source.ts'
import { nodesOf } from '../syntax/tree.ts'
import { NOTE_NAMES, TAB_NAMES, TABS_NAMES } from './dialects.ts'

interface Span {
  start: number
  end: number
  /** The opening tag, or undefined for a comment. */
  tag?: string
}

const COMMENT_ENDS: Record<string, RegExp> = {
  '%%': /(?<!\{)%%(?!\})/g,
  '{/*': /\*\/\s*\}/g,
  '{{/*': /\*\/\s*-?\}\}/g,
  '{#': /#\}/g,
  '<%#': /%>/g,
  '<!--': /-->/g,
}
/** Captures the start of a comment, or else the slash or "end" and the name of a tag. */
const TOKEN =
  /((?<=^[ \t>]*)%%|\{\{?-? ?\/\*|\{#(?=\s)|<%#|<!--)|(?:\{\{[<%]|\{%|\{\{|<%)-?\s*(\/|end)?\s*([\w.#-]*)[^\n]{0,500}?(?:[>%]?\}\}|%\}|%>)|<(\/)?([A-Za-z][\w.-]*)(?:\s[^<>]{0,500})?>/gm
/** These change how their content looks, and not whether it applies. Tabs and notes are judged by what they become. */
const HARMLESS = new Set([
  ...'raw verbatim steps step stepper capture ol ul li p dl dd section article main body html center blockquote details'.split(
    ' ',
  ),
  ...['aside', ...TAB_NAMES, ...TABS_NAMES, ...NOTE_NAMES],
])
const BARE_DIV = /^<div(\s+(markdown|align|id)(=\S+?)?)*\s*>$/
/** These hold what follows them, even if nothing closes them. */
const ALWAYS_OPEN = /^(if|unless|div|comment|del|template)$/

/** The text with its code blanked out, so that a tag in a command or in backticks is none. */
function withoutCode(source: Source, tree: Root): string {
  let [text, at] = ['', 0]
  for (const node of nodesOf(tree)) {
    if ((node.type !== 'code' && node.type !== 'inlineCode') || !node.position || startOf(node) < at) continue
    text += source.text.slice(at, startOf(node)).padEnd(endOf(node) - at)
    at = endOf(node)
  }
  return text + source.text.slice(at)
}

function spansIn(text: string): Span[] {
  const spans: Span[] = []
  const open: (Span & { name: string })[] = []
  const tokens = new RegExp(TOKEN)
  const unclosed = new Set<RegExp>()
  for (let found; (found = tokens.exec(text));) {
    const [tag, comment, end = found[4], written = found[5] ?? ''] = found
    const closer = comment && COMMENT_ENDS[comment.replace(/- ?| /, (sign) => (comment === '<!--' ? sign : ''))]
    const name = written.toLowerCase().replace(/^#/, '')
    if (closer) {
      closer.lastIndex = tokens.lastIndex
      if (!unclosed.has(closer) && closer.test(text))
        spans.push({ start: found.index, end: (tokens.lastIndex = closer.lastIndex) })
      else unclosed.add(closer)
    } else if (end) {
      // Go's templates end everything with a bare "end".
      const depth = open.findLastIndex((each) => (name ? each.name === name : /^(if|with|range)$/.test(each.name)))
      const [opened] = depth < 0 ? [] : open.splice(depth, 1)
      if (opened) spans.push({ ...opened, end: found.index, tag: name === 'comment' ? undefined : opened.tag })
    } else if (name && !/\/\s*[>%]\}*$/.test(tag)) open.push({ name, tag, start: found.index, end: text.length })
  }
  const isUnknown = (span: Span & { name?: string }): boolean =>
    !span.tag || !(HARMLESS.has(span.name ?? '') || BARE_DIV.test(span.tag))
  return [...spans, ...open.filter(({ name }) => ALWAYS_OPEN.test(name))].filter(isUnknown)
}

/** The blocks of Pandoc (`::: {.tabset}`) and of PyMdown (`/// tab`), which the parser takes for text. */
function fencedSpansIn(text: string): Span[] {
  const spans: Span[] = []
  const open: Span[] = []
  for (const { 0: line, 1: sign, 2: rest, index } of text.matchAll(/^[ \t]*(:{3,}|\/{3,}) *(.*)/gm)) {
    const isKnown = /^\W*(note|info|important|warning|callout-(note|important|warning)|caption)\b/.test(rest ?? '')
    const tag = isKnown || (sign?.startsWith(':') && !rest?.startsWith('{')) ? undefined : line.trim()
    const span = { start: index, end: text.length, tag }
    if (rest?.trim()) for (const list of [spans, open]) list.push(span)
    else Object.assign(open.pop() ?? {}, { end: index })
  }
  return spans.filter(({ tag }) => tag)
}

export class Markup {
  readonly #spans: Span[]

  constructor(source: Source, tree: Root) {
    const text = /[<{]|%%|\/\/\//.test(source.text) ? withoutCode(source, tree) : ''
    this.#spans = [...spansIn(text), ...fencedSpansIn(text)]
  }

  isInComment(offset: number): boolean {
    return this.#around(offset).some(({ tag }) => tag === undefined)
  }

  doubtAt(offset: number): string | undefined {
    const [{ tag } = {}] = this.#around(offset)
    return tag && `It stands inside ${tag.replace(/\s+/g, ' ').slice(0, 60)}, whose meaning is not known.`
  }

  #around(offset: number): Span[] {
    return this.#spans.filter(({ start, end }) => start < offset && offset < end)
  }
}
