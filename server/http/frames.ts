import { h } from 'hastscript'
import { HISTORY_PAGE } from '../../src/site/contract/routes.ts'
import type { Frame } from '../../src/site/contract/frame.ts'
import { inRunbookElement, toHtml } from '../../src/site/article/render.ts'
import { nestPages } from '../../src/site/contract/sidebar.ts'
import { factsOf, libraryHtml, warningsHtml, type Listed } from '../../src/site/article/listings.ts'
import type { Documents } from '../documents/documents.ts'
import { addressOf } from '../documents/folder.ts'
import { versionOf } from '../documents/version.ts'

/** The list of a larger folder has titles alone, since counting steps means parsing every page. */
const MOST_PAGES_COUNTED = 40

/** What goes into the page at this path, if there is one. */
export async function frameOf(documents: Documents, page: string): Promise<Frame | undefined> {
  const listed = listPages(documents, page === '/')
  const file = documents.folder.fileOf(page)
  const branches = nestPages(
    '/',
    listed.map((each) => ({ ...each, link: { label: each.title, href: each.link } })),
  )
  if (!documents.folder.fileOf('/')) branches.unshift({ label: 'All runbooks', href: '/' })
  branches.push({ label: 'History of runs', href: HISTORY_PAGE })
  const sidebar = { branches, current: addressOf(page) }
  if (page === HISTORY_PAGE) return { title: 'History of runs', sidebar, headings: [], html: toHtml([h('sg-history')]) }

  if (!file) {
    if (page !== '/') return undefined
    return {
      title: 'Runbooks',
      sidebar,
      headings: [],
      html: inRunbookElement(libraryHtml(listed), page, libraryVersion(listed)),
    }
  }
  const document = documents.read(file)
  const { html, headings } = await documents.articleOf(document)
  const { description, body = [] } = document.sound?.plan ?? {}
  // A file that has just been broken may still have a run under way.
  const mayRun = body.length > 0 || !document.sound
  const opening =
    (description ? toHtml([h('p.sg-lead', description)]) : '') +
    (document.sound ? warningsHtml(document.diagnostics) : '')
  return {
    title: document.title,
    description,
    sidebar,
    headings: mayRun ? [] : headings,
    html: opening + inRunbookElement(html, page, document.version, mayRun),
  }
}

export function currentVersion(documents: Documents, page: string): string {
  const file = documents.folder.fileOf(page)
  if (file) return documents.read(file).version
  if (page === '/') return libraryVersion(listPages(documents, true))
  // An editor that saves by renaming takes the file away for a moment.
  const back = documents.folder.scan().get(page)
  return back ? documents.read(back).version : ''
}

function listPages(documents: Documents, isCounted: boolean): (Listed & { page: string })[] {
  const pages = [...documents.folder.scan()]
  return pages.map(([page, file]) => {
    const name = documents.nameOf(file)
    const entry = { page, link: addressOf(page), file: name, ...documents.titles.at(file, name) }
    if (!isCounted || pages.length > MOST_PAGES_COUNTED) return entry
    const { title, sound } = documents.read(file)
    return { ...entry, title, ...(sound && factsOf(sound.plan)), isBroken: !sound }
  })
}

function libraryVersion(listed: Listed[]): string {
  return versionOf(JSON.stringify(listed))
}
