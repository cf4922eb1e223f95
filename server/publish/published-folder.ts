import type { Root } from 'mdast'
import path from 'node:path'
import { visit } from 'unist-util-visit'
import { parseDocument } from 'yaml'
import * as z from 'zod'
import { includedFiles } from '../../src/runbook/included-files.ts'
import { type Diagnostic, formatDiagnostic } from '../../src/runbook/source/diagnostic.ts'
import { emptyPlan, type Plan } from '../../src/plan/plan.ts'
import { Documents } from '../documents/documents.ts'
import { Folder } from '../documents/folder.ts'
import { Refusal } from '../system/refusal.ts'
import type { FolderOptions } from './stepgate.d.ts'

/** One file that is to be published. */
export interface Entry {
  file: string
  /** The file's path, as a person in the site's root would type it. */
  shownAs: string
  /** Below the site's base path, such as `/runbooks/tour/`. */
  page: string
  version: string
  plan: Plan
  tree: Root
  text: string
  sidebar: { label?: string; order?: number; hidden?: boolean }
  /** The files that it includes itself. */
  includes: string[]
  /** A file that has any is never built, and has an empty plan. */
  mistakes: Diagnostic[]
}

/** One folder that is to be published. */
export interface PublishedFolder {
  folder: Folder
  /** The folder's address in the site, such as `/runbooks/`. */
  at: string
  label: string
  isProse: boolean
  entries: Entry[]
}

/** Astro cannot serve a path with these characters: it decodes the path twice, and reads brackets as parameters. */
const UNROUTABLE = /[%#?\\[\]]/g

// Starlight's other keys are passed over: `head` and `banner` would put an author's raw HTML on the page.
const SITE_KEYS = z
  .object({
    draft: z.boolean().catch(false),
    sidebar: z.object({ label: z.string(), order: z.number(), hidden: z.boolean() }).partial().catch({}),
  })
  .catch({ draft: false, sidebar: {} })

/** @throws Refusal if there is nothing to publish. */
export function readPublishedFolder(options: FolderOptions, root: string): PublishedFolder {
  const folder = new Folder(path.resolve(root, options.folder))
  const documents = new Documents(folder)
  const at = path.posix.join('/', options.at ?? path.basename(folder.root), '/')
  const isProse = options.prose ?? false
  const entries: Entry[] = []

  for (const [page, file] of folder.scan()) {
    const { sound, diagnostics, version, title } = documents.read(file)
    const mistakes: Diagnostic[] = []
    for (const { place, ...rest } of diagnostics.filter(({ severity }) => severity === 'error')) {
      mistakes.push({ ...rest, place: { ...place, file: path.relative(root, path.resolve(folder.root, place.file)) } })
    }
    const read = sound ?? emptyRunbook(title)
    const { draft, sidebar } = siteKeysOf(read.tree)
    if (draft) continue
    const route = (at + page.slice(1)).replace(UNROUTABLE, '-').normalize()
    const content = isProse ? { ...read, ...withoutSteps(read) } : read
    const includes = isProse ? [] : includedFiles(read.text, file)
    entries.push({
      file,
      shownAs: path.relative(root, file),
      page: route,
      version,
      sidebar,
      includes,
      mistakes,
      ...content,
    })
  }
  if (!entries.length) throw new Refusal(`Expected .mdx or .md files to publish in ${options.folder}, but found none.`)
  const rank = ({ sidebar }: Entry): number => sidebar.order ?? Number.MAX_SAFE_INTEGER
  entries.sort((a, b) => rank(a) - rank(b))
  return { folder, at, label: options.label ?? 'Runbooks', isProse, entries }
}

/** @throws Refusal with the place of every mistake in these folders. */
export function refuseMistakes(publishedFolders: PublishedFolder[]): void {
  const mistakes = publishedFolders.flatMap(({ entries }) => entries).flatMap((entry) => entry.mistakes)
  if (!mistakes.length) return
  const count = mistakes.length === 1 ? 'a mistake' : `${mistakes.length} mistakes`
  throw new Refusal([`Found ${count}, so nothing was published.`, ...mistakes.map(formatDiagnostic)].join('\n\n'))
}

function emptyRunbook(title: string): Pick<Entry, 'plan' | 'tree' | 'text'> {
  return { plan: emptyPlan(title), tree: { type: 'root', children: [] }, text: '' }
}

function siteKeysOf({ children: [first] }: Root): z.infer<typeof SITE_KEYS> {
  const document = parseDocument(first?.type === 'yaml' ? first.value : '')
  try {
    return SITE_KEYS.parse(document.toJS())
  } catch {
    // A plain file's front matter was written for other tools, and may not be YAML at all.
    return SITE_KEYS.parse({})
  }
}

function withoutSteps({ plan, tree }: { plan: Plan; tree: Root }): { plan: Plan; tree: Root } {
  visit(tree, ({ data }) => void Reflect.deleteProperty(data ?? {}, 'stepgate'))
  return { plan: { ...plan, inputs: [], body: [] }, tree }
}
