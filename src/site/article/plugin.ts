import type { Element, Root as Hast, RootContent } from 'hast'
import { h } from 'hastscript'
import type { Root as Mdast } from 'mdast'
import { toString } from 'mdast-util-to-string'
import rehypeRaw from 'rehype-raw'
import rehypeSanitize, { defaultSchema } from 'rehype-sanitize'
import remarkRehype from 'remark-rehype'
import { unified } from 'unified'
import { visit } from 'unist-util-visit'
import { RELATIVE_ADDRESS } from '../../plan/paths.ts'
import type { Plan } from '../../plan/plan.ts'
import { nameAnchors } from './anchors.ts'
import { leftOutElement, setupElement } from './elements.ts'
import { glanceElement } from './glance.ts'
import { handlersFor } from './handlers.ts'
import { codeBlockFor } from './highlight.ts'
import { ReservedMarkup, RESERVED_PROPERTY } from './reserved-markup.ts'
import { prepareForSearch } from './searchable.ts'

export interface ArticleOptions {
  /** The plan that the tree's `data.stepgate` objects belong to. */
  plan: Plan
  /** A published page also has each cell in a form for following it by hand. */
  isPublished?: boolean
  /** Each gets a relative address as the author wrote it, and gives the one to publish, if there is one. */
  linkTo: (address: string) => string | undefined
  imageAt: (address: string) => string | undefined
  /** Gets an address that starts with `/`, and gives another if the site is not served from the root. */
  fromRoot?: (address: string, kind: 'link' | 'image') => string | undefined
}

const SCHEMA = {
  ...defaultSchema,
  strip: ['script', 'style'],
  // A <source> names an image that the browser fetches, from anywhere.
  tagNames: defaultSchema.tagNames?.filter((name) => name !== 'source'),
  attributes: { ...defaultSchema.attributes, div: [RESERVED_PROPERTY] },
}
const ROOTED = /^\/[^/\\\s]/
const REMOTE = /^(https?:)?\/\//i
const SECTION = /^(h\d|sg-step|sg-loop|sg-include|sg-guard|sg-symptom)$/
const FOLDED = /^(sg-case|sg-symptom|sg-rollback)$/

/** The one remark plugin: it sanitises what the author wrote, and only then lowers our components to HTML. */
export function remarkRunbook(options: ArticleOptions): (tree: Mdast) => Promise<Hast> {
  return async (tree) => {
    const { plan } = options
    const labels: string[] = []
    let hasRawHtml = false
    visit(tree, (node) => {
      if (node.type === 'code') labels.push(node.data?.transcript ? 'sh' : (node.lang ?? ''))
      if (node.type === 'code' && /\bcel\b/.test(node.meta ?? '')) labels.push('cel')
      if (node.type === 'html' && isWordInBrackets(node.value)) Object.assign(node, { type: 'text' })
      if (node.type === 'html') hasRawHtml = true
    })

    const reserved = new ReservedMarkup()
    const handlers = handlersFor(plan, reserved, await codeBlockFor(labels), options.isPublished ?? false)
    const article = (await unified()
      .use(remarkRehype, { handlers, allowDangerousHtml: true, clobberPrefix: '' })
      .use(hasRawHtml ? [rehypeRaw] : [])
      .use(rehypeSanitize, SCHEMA)
      .run(withoutTitle(tree, plan.title))) as Hast
    resolveAddresses(article, options)
    reserved.release(article)
    nameAnchors(article)
    unfoldSteps(article)
    insertOpening(article, plan)
    prepareForSearch(article)
    return article
  }
}

/** Prose says `<name>` far more often than it uses a tag that we do not allow, and the sanitiser would drop it. */
function isWordInBrackets(html: string): boolean {
  const name = /^<\/?([a-z][\w-]*)[^<>]*>$/i.exec(html)?.[1]?.toLowerCase()
  return name !== undefined && ![...(defaultSchema.tagNames ?? []), ...SCHEMA.strip].includes(name)
}

/**
 * Opens each <details> that holds a cell, because nobody may run what the page does not show. A run opens the case that
 * it takes, and the symptom or the rollback that it comes to.
 */
function unfoldSteps(article: Hast): void {
  visit(article, { tagName: 'details' }, (details: Element, _, parent) => {
    if (parent && 'tagName' in parent && FOLDED.test(parent.tagName)) return
    visit(details, { tagName: 'sg-cell' }, () => void (details.properties.open = true))
  })
}

function withoutTitle(tree: Mdast, title: string): Mdast {
  const first = tree.children.find(({ type }) => type === 'heading')
  const isTitle = first?.type === 'heading' && first.depth === 1 && toString(first) === title
  return isTitle ? { ...tree, children: tree.children.filter((child) => child !== first) } : tree
}

function resolveAddresses(article: Hast, options: ArticleOptions): void {
  const { linkTo, fromRoot } = options
  visit(article, 'element', (element) => {
    const { properties } = element
    const { href } = properties
    if (element.tagName === 'img') return resolveImage(element, options)
    if (typeof href !== 'string') return
    if (RELATIVE_ADDRESS.test(href)) properties.href = linkTo(href)
    else if (href === '/' || ROOTED.test(href)) properties.href = fromRoot?.(href, 'link') ?? href
  })
}

/** A page fetches nothing from another host, so an image on another host becomes a link. */
function resolveImage(image: Element, { imageAt, fromRoot }: ArticleOptions): void {
  const src = String(image.properties.src ?? '')
  const address = RELATIVE_ADDRESS.test(src) ? imageAt(src) : ROOTED.test(src) && (fromRoot?.(src, 'image') ?? src)
  const text = String(image.properties.alt || src)
  if (address) image.properties.src = address
  else Object.assign(image, REMOTE.test(src) ? h('a', { href: src }, text) : h('span', text))
}

/** What is left out, the glance and the setup section go after the opening prose, and before any section or step. */
function insertOpening(article: Hast, plan: Plan): void {
  const setup = plan.body.length ? setupElement(plan) : []
  const opening = [leftOutElement(plan) ?? [], glanceElement(article, plan) ?? [], setup].flat()
  const first = Math.max(article.children.findIndex(holdsSection), 0)
  // A sentence that ends in a colon belongs with the block below it.
  const above = article.children.slice(0, first).findLastIndex(({ type }) => type === 'element')
  const leadsIn = plan.isPlain && toString(article.children[above] ?? '').endsWith(':')
  article.children.splice(leadsIn ? above : first, 0, ...opening)
}

function holdsSection(node: RootContent): boolean {
  return node.type === 'element' && (SECTION.test(node.tagName) || node.children.some(holdsSection))
}
