// Reads the files of one side of a change, each of them once.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import type { Files } from '../../src/diff/helpers.ts'
import { MAX_FILE_BYTES, tooLarge } from '../../src/plan/limits.ts'
import { ValueError } from '../../src/plan/template.ts'
import { decodeText } from '../../src/runbook/source/decode.ts'
import { isPagePath } from '../documents/folder.ts'
import { isFolder } from '../system/folders.ts'
import { errorCode } from '../system/refusal.ts'

/** A file that is larger than this is no script, and is known by its size alone. */
export const MAX_COMPARED_BYTES = 64 * 1024 * 1024

/** A file's bytes, or only their number where there are too many. */
export type Bytes = Uint8Array | number

/** A cell may name a pipe or a device, so only a plain file is read. */
export function bytesOnDisk(file: string): Bytes | undefined {
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false })
    if (!stats?.isFile()) return undefined
    return stats.size > MAX_COMPARED_BYTES ? stats.size : fs.readFileSync(file)
  } catch (error) {
    if (errorCode(error)) return undefined
    throw error
  }
}

export function namesOnDisk(folder: string): string[] {
  return isFolder(folder) ? fs.readdirSync(folder) : []
}

function interpret(bytes: Bytes): { content: string; problem?: string } {
  if (typeof bytes === 'number') return { content: `${bytes} bytes`, problem: tooLarge() }
  try {
    if (bytes.length > MAX_FILE_BYTES) throw new ValueError(tooLarge())
    return { content: decodeText(bytes) }
  } catch (error) {
    if (!(error instanceof ValueError)) throw error
    return { content: createHash('sha256').update(bytes).digest('hex'), problem: error.message }
  }
}

export function filesOf(bytesOf: (file: string) => Bytes | undefined, namesIn = namesOnDisk): Files {
  const known = new Map<string, ReturnType<typeof interpret> | undefined>()
  const open = (file: string): ReturnType<typeof interpret> | undefined => {
    if (!known.has(file)) {
      const bytes = bytesOf(file)
      known.set(file, bytes === undefined ? undefined : interpret(bytes))
    }
    return known.get(file)
  }
  const contentOfAll = (pattern: string): string | undefined => {
    const folder = path.dirname(pattern)
    const names = namesIn(folder).filter((name) => !isPagePath(name) && path.matchesGlob(name, path.basename(pattern)))
    const contents = names.sort().flatMap((name) => open(path.join(folder, name))?.content ?? [])
    return contents.length ? contents.join('\n') : undefined
  }
  return {
    contentOf: (file) => open(file)?.content ?? (file.includes('*') ? contentOfAll(file) : undefined),
    read(file) {
      const found = open(file)
      if (!found) throw new ValueError(`${file} does not exist, or cannot be read.`)
      if (found.problem) throw new ValueError(`${file}: ${found.problem}`)
      return found.content
    },
  }
}
