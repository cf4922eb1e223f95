import fs from 'node:fs'
import path from 'node:path'
import { whyNoSteps } from '../../src/report/plain.ts'
import type { Source } from '../../src/run/state/events.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { Folder } from '../documents/folder.ts'
import { readRunbook, refuseMistakes, type Runbook } from '../documents/load.ts'
import { PageTitles } from '../documents/titles.ts'
import { journalPath, readCreated } from '../store/journal.ts'
import { loadRun, RUN_ID } from '../store/runs.ts'
import { Refusal } from '../system/refusal.ts'

export interface Listed {
  file: string
  title: string
  description?: string
}

/** The runbooks and runs that an agent may reach. A name is only ever looked up among the folder's pages. */
export class ServedRunbooks {
  readonly #folder: Folder
  readonly #titles = new PageTitles()

  /** @throws Refusal */
  constructor(given: string) {
    this.#folder = new Folder(given)
  }

  list(): Listed[] {
    return this.#files().map((file) => {
      const name = path.relative(this.#folder.root, file)
      const { title, description } = this.#titles.at(file, name)
      return { file: name, title, description }
    })
  }

  /** @throws Refusal */
  runbook(name: string): Runbook {
    const file = this.#files().find((each) => each === path.resolve(this.#folder.root, name))
    if (!file) throw new Refusal('No such runbook is served. list_runbooks gives those that are.')
    const runbook = readRunbook(file)
    // This comes before the mistakes, whose messages quote the files that they are in.
    if (!this.#holdsAll(runbook.includes))
      throw new Refusal(`${name} includes a file outside the folder that is served.`)
    refuseMistakes(name, runbook.diagnostics)
    if (!runbook.plan.body.length) throw new Refusal(`${name} has nothing to run. ${whyNoSteps(runbook.plan)}`)
    return runbook
  }

  /** Of any other runbook's run, this does not even say that it exists. @throws Refusal */
  run(id: string): RunState {
    const isStored = RUN_ID.test(id) && fs.existsSync(journalPath(id))
    const state = isStored && this.#serves(readCreated(id).source) ? loadRun(id) : undefined
    if (state && this.#holdsAll(state.created.includes)) return state
    throw new Refusal('No runbook that is served has such a run. Give the whole id.')
  }

  #files(): string[] {
    return [...this.#folder.scan().values()]
  }

  #serves(source: Source): boolean {
    const { root } = this.#folder
    const real = fs.realpathSync(root)
    return this.#files().some((file) => path.join(real, path.relative(root, file)) === source.path)
  }

  #holdsAll(includes: Source[] = []): boolean {
    return includes.every((source) => this.#folder.holds(source.path))
  }
}
