import fs from 'node:fs'
import path from 'node:path'
import type { Created } from '../../src/run/state/events.ts'
import type { Documents } from '../documents/documents.ts'
import { textIfReadable } from '../system/user-file.ts'

/** Finds the page that shows a run. Make one for each request, since it remembers the folder as it was. */
export class RunPages {
  readonly #documents: Documents
  /** Each page by the real path of its file. */
  readonly #pages: Map<string, string>
  readonly #renamed = new Map<string, string | undefined>()

  constructor(documents: Documents) {
    this.#documents = documents
    this.#pages = new Map([...documents.folder.scan()].map(([page, file]) => [realPathOf(file), page]))
  }

  pageOf(created: Created): string | undefined {
    const { path: file, text } = created.source
    const own = this.#pages.get(realPathOf(file))
    if (own !== undefined) return own
    const key = `${file}\0${text}`
    if (!this.#renamed.has(key)) this.#renamed.set(key, this.#afterRenaming(created))
    return this.#renamed.get(key)
  }

  /** Returns a test of whether a run belongs on this page. Links may give one file several pages, which share its runs. */
  belongsOn(page: string): (created: Created) => boolean {
    const own = this.#pages.get(realPathOf(this.#documents.folder.fileOf(page) ?? '')) ?? page
    return (created) => this.pageOf(created) === own
  }

  /** A file that has gone from this folder is taken to be the one file with its text, or else with its title. */
  #afterRenaming({ source, plan }: Created): string | undefined {
    const { folder, titles } = this.#documents
    if (fs.existsSync(source.path) || !source.path.startsWith(path.join(realPathOf(folder.root), path.sep))) return
    const files = [...this.#pages.keys()]
    const sameText = files.filter((file) => textIfReadable(file) === source.text)
    const [found, another] = sameText.length
      ? sameText
      : files.filter((file) => titles.at(file, this.#documents.nameOf(file)).title === plan.title)
    return found === undefined || another ? undefined : this.#pages.get(found)
  }
}

export function realPathOf(file: string): string {
  try {
    return fs.realpathSync(file)
  } catch {
    return file
  }
}
