import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'

/** A hash of the names and contents of a folder's files. It leaves out what a Mac's Finder drops there. */
export function digestOf(folder: string): string {
  const names = fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory() && entry.name !== '.DS_Store')
    .map((entry) => path.relative(folder, path.join(entry.parentPath, entry.name)))
  const hash = createHash('sha256')
  for (const name of names.sort()) {
    const content = fs.readFileSync(path.join(folder, name))
    hash.update(`${name}\0${content.length}\0`).update(content)
  }
  return hash.digest('hex')
}
