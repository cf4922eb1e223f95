// The runbooks that come with Stepgate.
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { nearest } from '../../src/plan/suggest.ts'
import { Refusal } from '../system/refusal.ts'
import type { NewFile } from './write.ts'

/** This code runs from dist/cli. */
const LIBRARY = fileURLToPath(new URL('../../runbooks', import.meta.url))
export const ENTRANCE = 'index.mdx'
/** Matches a relative path, whether it is in an import, an include, a link or a rehearsal. */
const UPWARD_PATH = /(?:\.\.\/)+[\w.-]+/g

function filesOf(folder: string): NewFile[] {
  return fs
    .readdirSync(path.join(LIBRARY, folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => {
      const file = path.join(entry.parentPath, entry.name)
      const isProgram = (fs.statSync(file).mode & 0o100) !== 0
      return { name: path.relative(LIBRARY, file), content: fs.readFileSync(file), isProgram }
    })
}

/** A runbook's folder, and each other folder of the library that it refers to, so that relative paths still work. */
export function libraryFiles(name: string): NewFile[] {
  const entries = fs.readdirSync(LIBRARY, { withFileTypes: true })
  const folders = entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name)
  const names = folders.filter((folder) => fs.existsSync(path.join(LIBRARY, folder, ENTRANCE)))
  if (!names.includes(name)) {
    const likely = nearest(name, names)
    const hint = likely ? `Did you mean "${likely}"?` : `It has: ${names.join(', ')}.`
    throw new Refusal(`The library has no runbook "${name}". ${hint}`)
  }
  const needed = new Set([name])
  const files: NewFile[] = []
  for (const folder of needed) {
    for (const file of filesOf(folder)) {
      files.push(file)
      for (const [upward] of file.content.toString().matchAll(UPWARD_PATH)) {
        const target = path.join(path.dirname(file.name), upward)
        if (folders.includes(target)) needed.add(target)
      }
    }
  }
  return files
}
