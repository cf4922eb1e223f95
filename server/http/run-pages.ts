import fs from 'node:fs'
import path from 'node:path'
import type { RunSummary } from '../../src/report/json.ts'
import type { Created } from '../../src/run/state/events.ts'
import type { Documents } from '../documents/documents.ts'
import { readCreated } from '../store/journal.ts'
import { textIfReadable } from '../system/user-file.ts'

type Listed = Pick<RunSummary, 'run' | 'file'>

/** Finds the page that shows a run. Make one for each request, since it remembers the folder as it was. */
export class RunPages {
  readonly #documents: Documents
  /** Each page by the real path of its file. */
  readonly #pages: Map<string, string>
  readonly #renamed = new Map<string, string | undefined>()
  readonly #realPaths = new Map<string, string>()

  constructor(documents: Documents) {
    this.#documents = documents
    this.#pages = new Map([...documents.folder.scan()].map(([page, file]) => [realPathOf(file), page]))
  }

  pageOf({ file, run }: Listed): string | undefined {
    const real = this.#realPaths.get(file) ?? realPathOf(file)
    this.#realPaths.set(file, real)
    const own = this.#pages.get(real)
    if (own !== undefined || fs.existsSync(file)) return own
    if (!file.startsWith(path.join(realPathOf(this.#documents.folder.root), path.sep))) return undefined
    const created = readCreated(run)
    const key = `${file}\0${created.source.text}`
    if (!this.#renamed.has(key)) this.#renamed.set(key, this.#afterRenaming(created))
    return this.#renamed.get(key)
  }

  /** Returns a test of whether a run belongs on this page. Links may give one file several pages, which share its runs. */
  belongsOn(page: string): (run: Listed) => boolean {
    const own = this.#pages.get(realPathOf(this.#documents.folder.fileOf(page) ?? '')) ?? page
    return (run) => this.pageOf(run) === own
  }

  /** A file that has gone from this folder is taken to be the one file with its text, or else with its title. */
  #afterRenaming({ source, plan }: Created): string | undefined {
    const { titles } = this.#documents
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
