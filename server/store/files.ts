import fs from 'node:fs'
import path from 'node:path'
import type { FileCount } from '../../src/run/state/events.ts'
import { isFolder } from '../system/folders.ts'

/** All that is in this folder, however deep, except folders. */
export function filesIn(folder: string): string[] {
  const entries = isFolder(folder) ? fs.readdirSync(folder, { recursive: true, withFileTypes: true }) : []
  return entries
    .filter((entry) => entry.isFile() || entry.isSymbolicLink())
    .map(({ parentPath, name }) => path.join(parentPath, name))
}

export function countFiles(folder: string): FileCount {
  const files = filesIn(folder)
  return { count: files.length, bytes: files.reduce((sum, file) => sum + fs.lstatSync(file).size, 0) }
}
