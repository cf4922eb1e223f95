import type { Root as Hast, RootContent } from 'hast'
import { h } from 'hastscript'
import type { Root as Mdast } from 'mdast'
import { toString } from 'mdast-util-to-string'
import rehypeStringify from 'rehype-stringify'
import { unified } from 'unified'
import { visit } from 'unist-util-visit'
import type { Heading } from '../contract/frame.ts'
import { remarkRunbook, type ArticleOptions } from './plugin.ts'

export interface Article {
  html: string
  headings: Heading[]
}

const stringifier = unified().use(rehypeStringify)

export async function renderArticle(tree: Mdast, options: ArticleOptions): Promise<Article> {
  const article = await remarkRunbook(options)(tree)
  return { html: toHtml(article.children), headings: headingsOf(article) }
}

function headingsOf(article: Hast): Heading[] {
  const headings: Heading[] = []
  visit(article, 'element', (element) => {
    const depth = /^h([2-6])$/.exec(element.tagName)?.[1]
    const { id } = element.properties
    if (depth && id) headings.push({ depth: Number(depth), slug: String(id), text: toString(element) })
  })
  return headings
}

export function toHtml(children: RootContent[]): string {
  return stringifier.stringify({ type: 'root', children })
}

/** The element in which a page's script finds the article. `html` has been sanitised already. */
export function inRunbookElement(html: string, dataPage: string, dataVersion: string, mayRun = false): string {
  const empty = toHtml([h('sg-runbook', { dataPage, dataVersion, dataMayRun: mayRun ? '' : undefined })])
  return empty.replace(/<\/sg-runbook>$/, (end) => html + end)
}
