import type { Root } from 'mdast'
import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { resolveLink } from '../../src/plan/paths.ts'
import type { Plan } from '../../src/plan/plan.ts'
import { errorMessage } from '../../src/plan/wording.ts'
import type { Created } from '../../src/run/state/events.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import type { Diagnostic } from '../../src/runbook/source/diagnostic.ts'
import { diagnosticsHtml } from '../../src/site/article/listings.ts'
import { pasteData } from '../../src/site/article/paste-data.ts'
import { renderArticle, toHtml, type Article } from '../../src/site/article/render.ts'
import { textIfReadable, readIncluded } from '../system/user-file.ts'
import { addressOf, type Folder } from './folder.ts'
import { PageTitles } from './titles.ts'
import { versionOf } from './version.ts'

export interface Document {
  file: string
  version: string
  title: string
  diagnostics: Diagnostic[]
  /** Missing where the text has errors. */
  sound?: { plan: Plan; tree: Root; text: string }
  article?: Promise<Article>
  /** The text of each file that it includes; missing for one that could not be read. */
  includes?: Map<string, string | undefined>
}

/** Reads, parses and renders the folder's files, and keeps the result until a file changes. */
export class Documents {
  readonly folder: Folder
  /** Maps the address of each image that a page has named to its file. No other image is served. */
  readonly images = new Map<string, string>()
  readonly titles = new PageTitles()
  /** A browser sends no token for an image, so its address is a secret that only a page tells. */
  readonly #imagePrefix = `/_stepgate/image/${randomBytes(16).toString('hex')}`
  readonly #latest = new Map<string, Document>()

  constructor(folder: Folder) {
    this.folder = folder
  }

  read(file: string): Document {
    let text
    try {
      text = readIncluded(file)
    } catch (error) {
      return this.#broken(file, '', error)
    }
    const known = this.#latest.get(file)
    const document =
      known?.version === versionOf(text, [...(known?.includes?.keys() ?? [])].map(textIfReadable))
        ? known
        : this.parse(file, text)
    this.#latest.set(file, document)
    return document
  }

  /** For a stored run, the included files are those that it began with, wherever its own file is now. */
  parse(file: string, text: string, run?: Pick<Created, 'source' | 'includes' | 'plan'>): Document {
    const includes = new Map<string, string | undefined>()
    const { plan, tree, diagnostics } = parseRunbook(
      text,
      this.nameOf(file),
      (name) => {
        const included = path.resolve(this.folder.root, name)
        const asRun = path.resolve(path.dirname(run?.source.path ?? file), path.relative(path.dirname(file), included))
        includes.set(included, undefined)
        const found = run?.includes?.find((source) => source.path === asRun)?.text ?? readIncluded(included)
        includes.set(included, found)
        return found
      },
      { asRun: run?.plan },
    )
    const sound = diagnostics.some(({ severity }) => severity === 'error') ? undefined : { plan, tree, text }
    return { file, version: versionOf(text, [...includes.values()]), title: plan.title, diagnostics, sound, includes }
  }

  articleOf(document: Document): Promise<Article> {
    return (document.article ??= this.#render(document))
  }

  nameOf(file: string): string {
    return path.relative(this.folder.root, file)
  }

  async #render(document: Document): Promise<Article> {
    const { file, sound, diagnostics } = document
    if (!sound) return { html: diagnosticsHtml(diagnostics), headings: [] }
    try {
      const { html, headings } = await renderArticle(sound.tree, {
        plan: sound.plan,
        linkTo: (address) => this.#linkTo(file, address),
        imageAt: (address) => this.#imageAt(file, address),
      })
      const readFile = (helper: string): string | undefined =>
        this.folder.mayShow(helper) ? fs.readFileSync(helper, 'utf8') : undefined
      const data = sound.plan.body.length ? [pasteData({ ...sound, path: file, readFile })] : []
      return { html: html + toHtml(data), headings }
    } catch (error) {
      // What cannot be shown must not be run from the page either.
      return this.#render(Object.assign(document, this.#broken(file, document.version, error)))
    }
  }

  #linkTo(from: string, address: string): string {
    const { candidates, rest } = resolveLink(from, address)
    const page = candidates.map((each) => this.folder.pageOf(each)).find(Boolean)
    return page ? addressOf(page) + rest : address
  }

  #imageAt(from: string, address: string): string {
    const { file } = resolveLink(from, address)
    const served = `${this.#imagePrefix}/${this.nameOf(file)}`
    this.images.set(served, file)
    return addressOf(served)
  }

  #broken(file: string, version: string, error: unknown): Document {
    const place = { file: this.nameOf(file), line: 1, column: 1 }
    const reason = errorMessage(error)
    const diagnostic: Diagnostic = { severity: 'error', place, rule: 'unreadable', reason, remedy: '' }
    return { file, version, title: place.file, diagnostics: [diagnostic], sound: undefined }
  }
}
