import fs from 'node:fs'
import path from 'node:path'
import { decodeAddress, resolveLink } from '../../src/plan/paths.ts'
import { addressOf } from '../documents/folder.ts'
import type { Entry, PublishedFolder } from './published-folder.ts'

/** Our own files' folder in the site. No page can be there, since names with an underscore are passed over. */
export const OWN_FOLDER = '/_stepgate'

const IMAGE = /\.(png|jpe?g|gif|webp|avif)$/i
/** A browser runs nothing in these. Any other linked file is published as text. */
const PASSIVE = /\.(txt|csv|json|pdf|zip|tar|gz|tgz)$/i

export interface UrlStyle {
  base: string
  /** What follows a page's name: `/`, `.html` or nothing. */
  ending: string
}

/** Turns the authors' relative addresses into the site's, and notes which files have to go along. */
export class Addresses {
  /** Maps each path in the site to the file that is copied there. */
  readonly files = new Map<string, string>()
  readonly warnings = new Set<string>()
  readonly #style: UrlStyle
  readonly #pages = new Map<string, string>()

  constructor(publishedFolders: PublishedFolder[], style: UrlStyle) {
    this.#style = { ...style, base: style.base.replace(/\/$/, '') }
    for (const { folder, at, entries } of publishedFolders) {
      this.#pages.set(folder.root, at)
      for (const { file, page } of entries) this.#pages.set(file, page)
    }
  }

  ofFile(name: string): string {
    return this.#style.base + addressOf(name)
  }

  ofPage(page: string): string {
    return this.#style.base + (page === '/' ? page : encodeURI(page.slice(0, -1)) + this.#style.ending)
  }

  linkTo(published: PublishedFolder, from: Entry, address: string): string | undefined {
    const { file, candidates, rest } = resolveLink(from.file, address)
    const page = candidates.map((each) => this.#pages.get(each)).find(Boolean)
    if (page) return this.ofPage(page) + rest
    // A page that is not published is a draft, and its source must not go out in its place.
    if (/\.mdx?$/i.test(file) || !published.folder.mayShow(file)) return this.#missing(from, 'link', address)
    return this.#take(published, 'file', file, IMAGE.test(file) || PASSIVE.test(file) ? '' : '.txt')
  }

  imageAt(published: PublishedFolder, from: Entry, address: string): string | undefined {
    const { file } = resolveLink(from.file, address)
    if (!published.folder.mayShow(file)) return this.#missing(from, 'image', address)
    // As a file of the site, an SVG could be opened by itself, and would then run its scripts.
    if (/\.svg$/i.test(file)) return `data:image/svg+xml;base64,${fs.readFileSync(file, 'base64')}`
    return IMAGE.test(file) ? this.#take(published, 'image', file, '') : this.#missing(from, 'image', address)
  }

  /** Gives nothing for an address that is none of this site's, since it may be meant for the rest of the host. */
  fromRoot(published: PublishedFolder, from: Entry, address: string, kind: 'link' | 'image'): string | undefined {
    const { root } = published.folder
    const { file, candidates, rest } = resolveLink(`${root}/`, `.${address}`)
    const written = `${decodeAddress(address.slice(0, address.length - rest.length)).replace(/(\.html|\/)$/, '')}/`
    const page = [...this.#pages.values()].includes(written)
      ? written
      : candidates.map((each) => this.#pages.get(each)).find(Boolean)
    if (page && kind === 'link') return this.ofPage(page) + rest
    if (!published.folder.mayShow(file)) return undefined
    const relative = `./${addressOf(path.relative(path.dirname(from.file), file))}`
    return kind === 'link' ? this.linkTo(published, from, relative) : this.imageAt(published, from, relative)
  }

  helperText(published: PublishedFolder, from: Entry, file: string): string | undefined {
    if (published.folder.mayShow(file)) return fs.readFileSync(file, 'utf8')
    const name = path.relative(path.dirname(from.file), file)
    this.warnings.add(
      `${from.shownAs}: ${name} is missing, hidden or outside the folder, so a copied cell cannot import it.`,
    )
  }

  #take({ folder, at }: PublishedFolder, kind: string, file: string, suffix: string): string {
    const name = `${OWN_FOLDER}/${kind}${at}${path.relative(folder.root, file)}${suffix}`
    this.files.set(name, file)
    return this.ofFile(name)
  }

  #missing({ shownAs }: Entry, kind: string, address: string): undefined {
    this.warnings.add(
      `${shownAs}: the ${kind} ${address} leads to nothing that is published, so only its text is shown.`,
    )
  }
}
