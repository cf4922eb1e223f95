/** Names the headings, and keeps each included runbook's links to its own anchors leading there. */
import GithubSlugger from 'github-slugger'
import type { Element, Root } from 'hast'
import { toString } from 'mdast-util-to-string'
import { visit } from 'unist-util-visit'
import { decodeAddress } from '../../plan/paths.ts'

/** The runbook itself, or one that it includes. */
interface Part {
  /** What the ids of its steps begin with, such as `freeze/`. */
  prefix: string
  /** Its own elements, without those of the runbooks that it includes. */
  elements: Element[]
  inner: Part[]
  /** Each anchor as the part's own page would name it, with its name on this page. */
  anchors: Map<string, string>
}

const HEADING = /^h[2-6]$/
const PLANNED_ANCHOR = /^(?:title-of-step|step|guard|part)-/
/** The sanitiser gives this start to the author's ids, footnotes' too, but not to the links to them. */
const WRITTEN_ANCHOR = 'user-content-'

export function nameAnchors(article: Root): void {
  const slugger = new GithubSlugger()
  const ids = new Set<string>()
  visit(article, 'element', ({ properties: { id } }) => {
    if (typeof id === 'string' && !id.startsWith(WRITTEN_ANCHOR)) ids.add(id)
  })
  for (const id of ids) slugger.occurrences[id] = 0
  const whole = partOf(article, '')
  name(whole, slugger)
  link(whole, ids, [])
}

/** A runbook's own anchors are named before those of its parts, so that no part takes one from it. */
function name({ elements, inner, anchors }: Part, slugger: GithubSlugger): void {
  const own = new GithubSlugger()
  const add = (anchor: string, id: string): unknown => anchors.has(anchor) || anchors.set(anchor, id)
  for (const element of elements) {
    const { properties } = element
    for (const key of ['id', 'name']) {
      const written = properties[key]
      if (typeof written !== 'string' || !written.startsWith(WRITTEN_ANCHOR)) continue
      const id = anchors.get(written) ?? (written in slugger.occurrences ? slugger.slug(written) : written)
      slugger.occurrences[id] ??= 0
      properties[key] = id
      add(written, id)
      anchors.set(written.slice(WRITTEN_ANCHOR.length), id)
    }
    if (!HEADING.test(element.tagName) || properties.id) continue
    properties.id = slugger.slug(toString(element))
    add(own.slug(toString(element)), properties.id)
  }
  for (const part of inner) {
    name(part, slugger)
    for (const [anchor, id] of part.anchors) add(anchor, id)
  }
}

/** A link to an anchor that the part lacks is left to the runbooks around it, the nearest first. */
function link(part: Part, ids: Set<string>, around: Part[]): void {
  const parts = [part, ...around]
  for (const { properties } of part.elements) {
    if (typeof properties.href !== 'string' || !properties.href.startsWith('#')) continue
    const anchor = decodeAddress(properties.href.slice(1))
    const planned = anchor.replace(PLANNED_ANCHOR, (kind) => kind + part.prefix)
    const id = ids.has(planned) ? planned : parts.map(({ anchors }) => anchors.get(anchor)).find(Boolean)
    if (id !== undefined && id !== anchor) properties.href = `#${id}`
  }
  for (const each of part.inner) link(each, ids, parts)
}

function partOf(root: Root | Element, prefix: string): Part {
  const part: Part = { prefix, elements: [], inner: [], anchors: new Map() }
  visit(root, 'element', (element) => {
    if (element === root) return
    if (element.tagName !== 'sg-include') return void part.elements.push(element)
    part.inner.push(partOf(element, String(element.properties.dataInclude)))
    return 'skip'
  })
  return part
}
