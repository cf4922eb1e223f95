// Turns other tools' notes, tabs and components into three directives: a note, a set of tabs, and a tab.
import type { Nodes, Paragraph, RootContent } from 'mdast'
import type { ContainerDirective } from 'mdast-util-directive'
import { checkCase, isComment } from '../elements/markup.ts'
import type { Source } from '../source/source.ts'
import { childrenOf, DISTINCT_COMPONENTS, type Element, isElement } from '../syntax/tree.ts'
import type { Indented, Marker } from '../syntax/dialects.ts'
import { takeTabLabel, withHeadingTabs } from './other-tabs.ts'

export const TABS = 'tabs'
export const TAB = 'tab'

type Attributes = Record<string, string | undefined>

const TAG = /^(?:\{\{[<%]\s*|<)(\/?)\s*([\w-]+)(.*?)(\/?)\s*(?:[>%]\}\}|>)$/
const ATTRIBUTE = /(?:([\w-]+)=)?(?:"([^"]*)"|'([^']*)'|([^\s"'=]+))/g
/** In one of these, each fence is a tab. */
const GROUP_NAMES = ['codegroup', 'code-group']
export const TAB_NAMES = ['tab', 'tabitem', 'tab-item', 'group-tab', 'codegroupitem', 'code-group-item']
export const TABS_NAMES = ['tabs', 'tabpane', 'tab-set', ...GROUP_NAMES]
export const NOTE_NAMES = ['alert', 'admonition', 'callout', 'notice', 'hint', 'note', 'caution', 'warning', 'tip']

export function lowerDialects(source: Source, parent: Nodes): void {
  if (!('children' in parent)) return
  for (const child of parent.children) lowerDialects(source, child)
  const nodes = withHeadingTabs(childrenOf(parent), (tabs) => {
    const made = tabs.map(([head, label, held]) => tab(head, groupTabs(lowered(source, held)), label))
    return directive(TABS, made[0] as Nodes, made)
  })
  const children = lowered(source, nodes)
  parent.children = (isTabs(parent) ? children : groupTabs(children)) as typeof parent.children
}

function lowered(source: Source, nodes: RootContent[]): RootContent[] {
  return pairMarkers(source, nodes).map((child) => lower(source, child))
}

function isDirective(node: Nodes | undefined, name: string): node is ContainerDirective {
  return node?.type === 'containerDirective' && node.name === name
}

function isTabs(node: Nodes): boolean {
  return 'name' in node && TABS_NAMES.includes(node.name?.toLowerCase() ?? '')
}

function directive(name: string, { position }: Nodes, children: RootContent[], title?: string): ContainerDirective {
  const label: Paragraph[] = title ? [{ ...paragraph(title), data: { directiveLabel: true } }] : []
  return { type: 'containerDirective', name, position, children: [...label, ...children] as Paragraph[] }
}

function paragraph(value: string): Paragraph {
  return { type: 'paragraph', children: [{ type: 'text', value }] }
}

function tab(node: Nodes, children: RootContent[], label = 'Untitled'): ContainerDirective {
  return { ...directive(TAB, node, children), attributes: { label } }
}

/** Makes a directive from any tool's name for a note, a tab or a set of tabs. Other names give undefined. */
function named(name: string, given: Attributes, node: Nodes, children: RootContent[]): ContainerDirective | undefined {
  const kind = name.toLowerCase()
  if (GROUP_NAMES.includes(kind)) {
    const tabs = children.map((child) => (child.type === 'code' ? tab(child, [child], takeTabLabel(child)) : child))
    return directive(TABS, node, tabs)
  }
  if (TABS_NAMES.includes(kind)) return directive(TABS, node, children)
  if (TAB_NAMES.includes(kind)) {
    return tab(node, children, given.label ?? given.name ?? given.header ?? given.title ?? given.value ?? given[''])
  }
  if (!NOTE_NAMES.includes(kind)) return undefined
  const text = given.description ? [paragraph(given.description)] : []
  return directive(given.type ?? given.color ?? kind, node, [...text, ...children], given.title)
}

function warnOfForeign(source: Source, node: Nodes, what: string): void {
  const remedy = 'Write what it stands for in plain Markdown, if the reader needs it.'
  source.warn(node, 'foreign', `${what} belongs to another tool. It is shown as text, and never evaluated.`, remedy)
}

function lower(source: Source, node: RootContent): RootContent {
  if (node.type === 'mdxjsEsm') {
    warnOfForeign(source, node, 'This import or export')
    return { type: 'code', value: node.value, position: node.position }
  }
  if ((node.type === 'mdxFlowExpression' || node.type === 'mdxTextExpression') && !isComment(node)) {
    warnOfForeign(source, node, 'This {expression}')
  }
  if (node.type === 'containerDirective' && GROUP_NAMES.includes(node.name))
    return named(node.name, {}, node, node.children) ?? node
  if (!isElement(node) || checkCase(source, node)) return node
  const isForeign = /^[A-Z]/.test(node.name ?? '') && ![...DISTINCT_COMPONENTS, 'Aside'].includes(node.name ?? '')
  return isForeign ? fromComponent(source, node) : node
}

function fromIndented(node: Indented): ContainerDirective {
  const [, marker, kind = 'note', title] = /^(\S+) +([\w-]+)?[^"]*(?:"(.*)")?/.exec(node.head) ?? []
  if (!marker?.startsWith('=')) return directive(kind.toLowerCase(), node, node.children, title)
  return tab(node, node.children, title)
}

function fromComponent(source: Source, element: Element): RootContent {
  const name = element.name ?? ''
  const entries = element.attributes.flatMap((attribute): [string, string][] =>
    'name' in attribute
      ? [[attribute.name, typeof attribute.value === 'string' ? attribute.value : (attribute.value?.value ?? '')]]
      : [],
  )
  const given: Attributes = Object.fromEntries(entries)
  const isBlock = element.type === 'mdxJsxFlowElement'
  const known = isBlock && named(name, given, element, element.children)
  if (known) return known
  warnOfForeign(source, element, `<${name}>`)
  if (!isBlock) return element.children.length ? element : { type: 'inlineCode', value: source.written(element) }
  const facts = entries.filter(([key]) => key !== 'title' && key !== 'description').map((entry) => entry.join(': '))
  const children: RootContent[] = [
    ...(given.description ? [paragraph(given.description)] : []),
    ...(facts.length ? [{ type: 'code' as const, value: facts.join('\n') }] : []),
    ...element.children,
  ]
  return directive('note', element, children, given.title ? `${name}: ${given.title}` : name)
}

interface Opened {
  name: string
  isSet?: boolean
  marker: Marker
  children: RootContent[]
  make: (children: RootContent[]) => ContainerDirective | undefined
}

function readMarker(
  marker: Marker,
): Pick<Opened, 'name'> & Partial<Pick<Opened, 'make' | 'isSet'>> & { isLone?: boolean } {
  const [note, kind, title] = /^:+ *([a-z-]+)? *(.*)/.exec(marker.value) ?? []
  if (note) {
    if (!kind) return { name: ':::' }
    const isTabbed = [...TAB_NAMES, ...TABS_NAMES].includes(kind)
    const make: Opened['make'] = (children) =>
      isTabbed ? named(kind, { label: title || undefined }, marker, children) : directive(kind, marker, children, title)
    return { name: ':::', make, isSet: TABS_NAMES.includes(kind) }
  }
  const [, slash, name = '', rest = '', isLone] = TAG.exec(marker.value) ?? []
  const attributes = [...rest.matchAll(ATTRIBUTE)]
  const pairs = attributes.map(([, key = '', double, single, bare]) => [key, double ?? single ?? bare])
  const make: Opened['make'] = (children) => named(name, Object.fromEntries(pairs), marker, children)
  return slash
    ? { name }
    : { name, make, isLone: Boolean(isLone) || !make([]), isSet: TABS_NAMES.includes(name.toLowerCase()) }
}

function splitMarkers(node: RootContent): RootContent[] {
  if (node.type !== 'marker') return [node]
  return node.value.split(/(?<=[>%]\}\})\s*(?=\{\{[<%])/).map((value) => ({ ...node, value }))
}

/** Gathers what stands between an opening marker and its end. One that is left open ends with its parent. */
function pairMarkers(source: Source, nodes: RootContent[]): RootContent[] {
  const result: RootContent[] = []
  const open: Opened[] = []
  const add = (node: RootContent): void => void (open.at(-1)?.children ?? result).push(node)
  const closeFrom = (depth: number): void => {
    for (let last; open.length > depth && (last = open.pop());) {
      add(last.make(last.isSet ? last.children : groupTabs(last.children)) ?? paragraph(last.marker.value))
    }
  }
  for (const node of nodes.flatMap(splitMarkers)) {
    if (node.type !== 'marker') {
      add(node.type === 'indented' ? fromIndented(node) : node)
      continue
    }
    const { name, make, isLone, isSet } = readMarker(node)
    const depth = open.findLastIndex((opened) => opened.name === name)
    if (make && !isLone) {
      // A tab seems to open straight inside another when the earlier tab's end tag was indented into a nested block.
      if (TAB_NAMES.includes(name.toLowerCase()) && depth === open.length - 1 && depth >= 0) closeFrom(depth)
      open.push({ name, isSet, marker: node, children: [], make })
    } else if (!make && depth >= 0) closeFrom(depth)
    else if (name !== ':::') {
      warnOfForeign(source, node, make ? 'This shortcode' : 'This end tag has no start beside it, and')
      add({ type: 'paragraph', position: node.position, children: [{ type: 'inlineCode', value: node.value }] })
    }
  }
  closeFrom(0)
  return result
}

/** Tabs that follow one another with nothing around them are one set, until a label comes again. */
function groupTabs(nodes: RootContent[]): RootContent[] {
  const grouped: RootContent[] = []
  let set: ContainerDirective | undefined
  for (const node of nodes) {
    if (set && node.type === 'html' && /^<!--[^]*-->$/.test(node.value)) continue
    if (!isDirective(node, TAB)) {
      set = undefined
      grouped.push(node)
    } else if (set?.children.every((other) => (other as typeof node).attributes?.label !== node.attributes?.label)) {
      set.children.push(node)
    } else grouped.push((set = directive(TABS, node, [node])))
  }
  return grouped
}
