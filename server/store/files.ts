import fs from 'node:fs'
import path from 'node:path'
import type { FileCount } from '../../src/run/state/events.ts'
import { isFolder } from '../system/folders.ts'

/** The files and links in this folder, however deep. Node's own `recursive` would follow a link out of it. */
export function filesIn(folder: string): string[] {
  return (isFolder(folder) ? fs.readdirSync(folder, { withFileTypes: true }) : []).flatMap((entry) => {
    const file = path.join(folder, entry.name)
    return entry.isDirectory() ? filesIn(file) : entry.isFile() || entry.isSymbolicLink() ? file : []
  })
}

export function countFiles(folder: string): FileCount {
  const files = filesIn(folder)
  return { count: files.length, bytes: files.reduce((sum, file) => sum + fs.lstatSync(file).size, 0) }
}
