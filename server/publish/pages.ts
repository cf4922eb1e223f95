import { h } from 'hastscript'
import path from 'node:path'
import { errorMessage } from '../../src/plan/wording.ts'
import { inRunbookElement, renderArticle, toHtml, type Article } from '../../src/site/article/render.ts'
import type { Helpers } from '../../src/site/article/by-hand.ts'
import { diagnosticsHtml, factsOf, libraryHtml } from '../../src/site/article/listings.ts'
import { pasteData } from '../../src/site/article/paste-data.ts'
import type { PublishedPage } from '../../src/site/published/data.ts'
import { helpersElement, needsOf, waysElement } from '../../src/site/published/ways.ts'
import { Refusal } from '../system/refusal.ts'
import { OWN_FOLDER, type Addresses } from './addresses.ts'
import type { Entry, PublishedFolder } from './published-folder.ts'

export async function runbookPage(
  published: PublishedFolder,
  entry: Entry,
  addresses: Addresses,
): Promise<PublishedPage> {
  const { plan, page, version, shownAs } = entry
  const { title, description } = plan
  if (entry.mistakes.length) return { title, headings: [], html: diagnosticsHtml(entry.mistakes) }
  const { html, headings } = await articleOf(published, entry, addresses)
  const lead = description ? toHtml([h('p.sg-lead', description)]) : ''
  if (!plan.body.length) return { title, description, headings, html: lead + html }

  const helpers: Helpers = {}
  const readFile = (file: string): string | undefined => {
    const text = addresses.helperText(published, entry, file)
    if (text !== undefined) helpers[path.relative(path.dirname(entry.file), file)] = text
    return text
  }
  const data = toHtml([pasteData({ plan, text: entry.text, path: entry.file, readFile })])
  const before = lead + toHtml([waysElement(plan, shownAs, helpers)])
  const after = Object.keys(helpers).length ? toHtml([helpersElement(helpers)]) : ''
  return {
    title,
    description,
    headings,
    html: before + inRunbookElement(html + data, page, version) + after,
    script: addresses.ofFile(`${OWN_FOLDER}/published.js`),
    stylesheet: addresses.ofFile(`${OWN_FOLDER}/published.css`),
  }
}

export function libraryPage({ label, folder, entries }: PublishedFolder, addresses: Addresses): PublishedPage {
  const listed = entries
    .filter(({ sidebar }) => !sidebar.hidden)
    .map(({ file, page, plan, includes, mistakes }) => ({
      link: addresses.ofPage(page),
      file: path.relative(folder.root, file),
      includes: includes.map((each) => path.relative(folder.root, each)),
      title: plan.title,
      ...factsOf(plan),
      needs: needsOf(plan),
      isBroken: mistakes.length > 0,
    }))
  return { title: label, headings: [], html: libraryHtml(listed) }
}

/** Stands in for a page that could not be made. */
export function problemPage(title: string, error: unknown): PublishedPage {
  return { title, headings: [], html: toHtml([h('p', errorMessage(error))]) }
}

async function articleOf(published: PublishedFolder, entry: Entry, addresses: Addresses): Promise<Article> {
  try {
    return await renderArticle(entry.tree, {
      plan: entry.plan,
      isPublished: true,
      linkTo: (address) => addresses.linkTo(published, entry, address),
      fromRoot: (address, kind) => addresses.fromRoot(published, entry, address, kind),
      imageAt: (address) => addresses.imageAt(published, entry, address),
    })
  } catch (error) {
    throw new Refusal(`${entry.shownAs} cannot be shown, so it cannot be published. ${errorMessage(error)}`)
  }
}
