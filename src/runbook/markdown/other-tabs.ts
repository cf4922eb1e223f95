// Finds the tabs that are written as headings or as a group of fences, and makes them into sets like any others.
import type { Code, RootContent } from 'mdast'
import { toString } from 'mdast-util-to-string'

/** A tab's first node, its label, and what it holds. */
export type Found = [head: RootContent, label: string, children: RootContent[]]

const DOCSIFY = /^<!--+\s*(?:tabs:(start|end)|tab:\s*(.*?))\s*--+>\s*$/

function isLinkedTab(node: RootContent): boolean {
  return (
    node.type === 'heading' && node.children.some((child) => child.type === 'link' && child.url.startsWith('#tab/'))
  )
}

function docsifyLabelOf(node: RootContent): string | undefined {
  if (node.type === 'html') return DOCSIFY.exec(node.value)?.[2]
  const isBold = node.type === 'heading' && (node.children[0]?.type === 'strong' || /^\*\*.*\*\*$/.test(toString(node)))
  return isBold
    ? toString(node)
        .replace(/^\*\*|\*\*$/g, '')
        .trim()
    : undefined
}

/** Puts `makeSet` of each run of such tabs in its place. */
export function withHeadingTabs(nodes: RootContent[], makeSet: (tabs: Found[]) => RootContent): RootContent[] {
  const result: RootContent[] = []
  let tabs: Found[] = []
  let isInDocsify = false
  const end = (): void => {
    if (tabs.length) result.push(makeSet(tabs))
    tabs = []
  }
  for (const node of nodes) {
    const mark = node.type === 'html' ? DOCSIFY.exec(node.value)?.[1] : undefined
    const label = isLinkedTab(node) ? toString(node).trim() : isInDocsify ? docsifyLabelOf(node) : undefined
    const [head] = tabs[0] ?? []
    const isAbove = node.type === 'heading' && head?.type === 'heading' && node.depth <= head.depth
    if (mark) isInDocsify = mark === 'start'
    if (mark || (!isInDocsify && !label && (isAbove || node.type === 'thematicBreak'))) end()
    if (label && tabs.some(([, other]) => other === label)) end()
    if (label) tabs.push([node, label, []])
    else (tabs.at(-1)?.[2] ?? result).push(node)
  }
  end()
  return result
}

/** In a group of fences, the words after each label name its tab, as in `sh [npm]` or `bash Staging`. */
export function takeTabLabel(fence: Code): string {
  const meta = fence.meta ?? ''
  const [written = '', ...labels] = /\[(.+?)\]|\btitle="(.+?)"|^([^={]+?)(?=\s+\S+=|\s*\{|$)/.exec(meta) ?? []
  fence.meta = meta.replace(written, '')
  return labels.find(Boolean) ?? fence.lang ?? ''
}
