// Waits for a page's file to be edited, without reading it over and over.
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { WATCH_MS } from '../../src/site/contract/routes.ts'
import type { Documents } from '../documents/documents.ts'
import { currentVersion } from './frames.ts'
import { realPathOf } from './run-pages.ts'

/** Changes are gathered this long, as an editor empties a file before writing it and a cell may write without pause. */
const SETTLE_MS = 15

/** Resolves to the page's version once it differs from `known`, or after `WATCH_MS`, as not every file system notifies. */
export async function nextVersion(documents: Documents, page: string, known: string | undefined): Promise<string> {
  const file = documents.folder.fileOf(page)
  if (file === undefined || known === undefined) return currentVersion(documents, page)
  const files = [file, ...(documents.read(file).includes?.keys() ?? [])]
  let stirred = Promise.withResolvers<undefined>()
  const stir = (): void => stirred.resolve(undefined)
  // Folders are watched, because an editor may save by putting a new file in the old one's place.
  const watchers = [...new Set(files.map((each) => path.dirname(realPathOf(each))))].map((each) => watch(each, stir))
  let isOver = false
  const timer = setTimeout(() => ((isOver = true), stir()), WATCH_MS)
  try {
    for (;;) {
      stirred = Promise.withResolvers()
      const version = currentVersion(documents, page)
      if (version !== known || isOver) return version
      await stirred.promise
      await sleep(SETTLE_MS)
    }
  } finally {
    clearTimeout(timer)
    for (const watcher of watchers) watcher?.close()
  }
}

function watch(folder: string, onChange: () => void): fs.FSWatcher | undefined {
  try {
    return fs.watch(folder, onChange).on('error', onChange)
  } catch {
    // The folder is gone, or the system has no more watches to give.
    return undefined
  }
}
