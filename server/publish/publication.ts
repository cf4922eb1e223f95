import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { errorMessage } from '../../src/plan/wording.ts'
import { formatDiagnostic } from '../../src/runbook/source/diagnostic.ts'
import { nestPages, type Branch, type Link } from '../../src/site/contract/sidebar.ts'
import type { PublishedPage } from '../../src/site/published/data.ts'
import { Refusal } from '../system/refusal.ts'
import { Addresses, OWN_FOLDER, type UrlStyle } from './addresses.ts'
import { libraryPage, problemPage, runbookPage } from './pages.ts'
import { readPublishedFolder, refuseMistakes, type Entry, type PublishedFolder } from './published-folder.ts'
import type { FolderOptions } from './stepgate.d.ts'

/** This code runs from a folder of `dist`, beside the other compiled parts. */
export const COMPILED = fileURLToPath(new URL('..', import.meta.url))

/** The search dialog loads `pagefind.js` from whichever folder it is given. */
export const SEARCH_FOLDER = `${OWN_FOLDER}/search`

/** All that the runbooks add to a site. */
export interface Publication {
  pages: Map<string, PublishedPage>
  sidebar: Branch[]
  /** Maps each path in the site to the file that is copied there. */
  files: Map<string, string>
  warnings: string[]
}

/** @throws Refusal where a runbook has a mistake. */
export async function prepare(folders: FolderOptions[], root: string, style: UrlStyle): Promise<Publication> {
  const publishedFolders = folders.map((options) => readPublishedFolder(options, root))
  refuseMistakes(publishedFolders)
  return assemble(publishedFolders, style, runbookPage)
}

/** For `astro dev`, where a mistake is shown on its own page, so that the rest of the site can still be read. */
export async function preview(folders: FolderOptions[], root: string, style: UrlStyle): Promise<Publication> {
  const problems: string[] = []
  const pageOrProblem: typeof runbookPage = (published, entry, addresses) => {
    problems.push(...entry.mistakes.map(formatDiagnostic))
    return runbookPage(published, entry, addresses).catch((error: unknown) => {
      problems.push(errorMessage(error))
      return problemPage(entry.plan.title, error)
    })
  }
  try {
    const publishedFolders = folders.map((options) => readPublishedFolder(options, root))
    const made = await assemble(publishedFolders, style, pageOrProblem)
    return { ...made, warnings: [...new Set(problems), ...made.warnings] }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    // The mistake is no one file's, as with an empty folder or two files at one address.
    const [page, label] = [`${OWN_FOLDER}/problem/`, 'The runbooks cannot be shown']
    const sidebar = [{ label, href: new Addresses([], style).ofPage(page) }]
    return { pages: new Map([[page, problemPage(label, error)]]), sidebar, files: new Map(), warnings: [error.message] }
  }
}

async function assemble(
  publishedFolders: PublishedFolder[],
  style: UrlStyle,
  pageOf: typeof runbookPage,
): Promise<Publication> {
  refuseClashes(publishedFolders)
  const addresses = new Addresses(publishedFolders, style)
  const pages = new Map<string, PublishedPage>()
  for (const published of publishedFolders) {
    if (!pages.has(published.at)) pages.set(published.at, libraryPage(published, addresses))
    for (const entry of published.entries) pages.set(entry.page, await pageOf(published, entry, addresses))
  }
  const sidebar = publishedFolders.map((published) => branchOf(published, addresses))
  return { pages, sidebar, files: new Map([...addresses.files, ...browserFiles()]), warnings: [...addresses.warnings] }
}

function refuseClashes(publishedFolders: PublishedFolder[]): void {
  const entries = publishedFolders.flatMap((published) => published.entries)
  for (const [page, [first, second]] of Map.groupBy(entries, (entry) => entry.page)) {
    if (first && second)
      throw new Refusal(`${first.shownAs} and ${second.shownAs} would both be at ${page}. Rename one.`)
  }
}

/** The published page's script and what it imports, and the search script. The notebook's files lie beside them, and stay out. */
function browserFiles(): Map<string, string> {
  const folder = path.join(COMPILED, 'browser')
  const names = fs.readdirSync(folder).filter((name) => name.startsWith('published'))
  const files = new Map(names.map((name) => [`${OWN_FOLDER}/${name}`, path.join(folder, name)]))
  return files.set(`${SEARCH_FOLDER}/pagefind.js`, path.join(COMPILED, 'site/search.js'))
}

/** A published folder's group in the sidebar. */
function branchOf({ at, label, isProse, entries }: PublishedFolder, addresses: Addresses): Branch {
  const hasLibrary = !isProse && !entries.some(({ page }) => page === at)
  const library = hasLibrary ? [{ label: 'All runbooks', href: addresses.ofPage(at) }] : []
  const shown = entries.filter(({ sidebar }) => !sidebar.hidden)
  const linkOf = ({ page, plan, sidebar }: Entry): Link => ({
    label: sidebar.label ?? plan.title,
    href: addresses.ofPage(page),
  })
  const pages = nestPages(
    at,
    shown.map((entry) => ({ ...entry, link: linkOf(entry) })),
  )
  return { label, branches: [...library, ...pages] }
}
