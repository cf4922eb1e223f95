import fs from 'node:fs'
import path from 'node:path'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { isMarkdownFile } from '../../src/runbook/syntax/tree.ts'
import { Refusal } from '../system/refusal.ts'
import { textIfReadable } from '../system/user-file.ts'

const PAGE_FILE = /\.(mdx?|markdown)$/i
/** Hidden files, drafts and dependencies are no pages. The underscore also keeps pages clear of the server's paths. */
const PASSED_OVER = /^[._]|^node_modules$/
/** Every page is read for its title, so a home folder served by mistake would take minutes. */
const MAX_PAGES = 2000

/** Whether the file at this path from a folder is one of that folder's pages. */
export function isPagePath(relative: string): boolean {
  return PAGE_FILE.test(relative) && !relative.split(path.sep).some((name) => PASSED_OVER.test(name))
}

/** Which files are pages, and at which paths. A request is only ever looked up here, never joined to a folder. */
export class Folder {
  readonly root: string
  /** Set where one file is served and not its folder. */
  readonly #only: string | undefined
  #pages = new Map<string, string>()
  /** What may be or hold a page and is not served: links that lead outside or nowhere, and folders that may not be read. */
  readonly leftOut = new Set<string>()

  constructor(given: string) {
    const stats = fs.statSync(given, { throwIfNoEntry: false })
    if (!stats) throw new Refusal(`Expected a folder or a runbook at ${given}, but nothing is there.`)
    if (!stats.isDirectory() && !PAGE_FILE.test(given)) {
      throw new Refusal(`Expected a folder or a file ending in .mdx or .md, but found ${given}.`)
    }
    this.#only = stats.isDirectory() ? undefined : path.resolve(given)
    this.root = this.#only ? path.dirname(this.#only) : path.resolve(given)
    this.scan()
  }

  /** The page to open first. */
  get entrance(): string {
    return (this.#only && this.pageOf(this.#only)) ?? '/'
  }

  /** Maps each page's path, such as `/tour/`, to its absolute file name. */
  scan(): ReadonlyMap<string, string> {
    const pages = new Map<string, string>()
    for (const file of this.#only ? [this.#only] : this.#walk(this.root)) {
      const short = `${this.#nameOf(file)
        .replace(PAGE_FILE, '')
        .replace(/\/index$/, '')}/`
      const rival = pages.get(short)
      // Whoever follows an old link to a page that has been converted is to get its gates.
      const [first = file, second] =
        rival && hasSteps(file) && !hasSteps(rival) ? [file, rival] : [rival, rival && file]
      pages.set(short, first)
      if (second) pages.set(`${this.#nameOf(second)}/`, second)
      if (pages.size > MAX_PAGES) throw new Refusal(`${this.root} has over ${MAX_PAGES} pages. Serve a smaller folder.`)
    }
    return (this.#pages = pages)
  }

  fileOf(page: string): string | undefined {
    return this.#pages.get(page)
  }

  pageOf(file: string): string | undefined {
    return [...this.#pages].find(([, each]) => each === file)?.[0]
  }

  /** Whether this is a plain file that is in the folder once links are followed. */
  holds(file: string): boolean {
    try {
      const real = fs.realpathSync(file)
      return real.startsWith(path.join(fs.realpathSync(this.root), path.sep)) && fs.statSync(real).isFile()
    } catch {
      return false
    }
  }

  /** Whether a page may show or offer this file. Anyone can read a page, so nothing hidden or outside goes into one. */
  mayShow(file: string): boolean {
    if (!this.holds(file)) return false
    const real = path.relative(fs.realpathSync(this.root), fs.realpathSync(file))
    return ![real, path.relative(this.root, file)].some((name) => /(^|\/)\./.test(name))
  }

  #nameOf(file: string): string {
    return `/${path.relative(this.root, file)}`
  }

  *#walk(folder: string): Generator<string> {
    for (const entry of entriesOf(folder, this.leftOut)) {
      const file = path.join(folder, entry.name)
      if (PASSED_OVER.test(entry.name)) continue
      if (entry.isDirectory()) yield* this.#walk(file)
      else if (PAGE_FILE.test(entry.name) && (entry.isFile() || this.holds(file))) yield file
      else if (PAGE_FILE.test(entry.name) && entry.isSymbolicLink()) this.leftOut.add(file)
    }
  }
}

/** A runbook with a mistake in it counts too, so that a slip does not hand its address to the page without gates. */
function hasSteps(file: string): boolean {
  const text = isMarkdownFile(file) ? undefined : textIfReadable(file)
  return text !== undefined && /<(Step|Include)[\s>]/.test(text) && !parseRunbook(text, file).plan.isPlain
}

/** A folder's own page stands before its parts. */
function rankOf({ name }: fs.Dirent): number {
  return name.replace(PAGE_FILE, '') === 'index' ? 0 : 1
}

function entriesOf(folder: string, unreadable: Set<string>): fs.Dirent[] {
  try {
    return fs
      .readdirSync(folder, { withFileTypes: true })
      .sort((a, b) => rankOf(a) - rankOf(b) || a.name.localeCompare(b.name))
  } catch {
    // One unreadable subfolder should not take the other pages away.
    unreadable.add(folder)
    return []
  }
}

export function addressOf(page: string): string {
  return page.split('/').map(encodeURIComponent).join('/')
}
