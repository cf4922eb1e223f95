import fs from 'node:fs'
import { decodeText } from '../../src/runbook/source/decode.ts'
import { MAX_FILE_BYTES, tooLarge } from '../../src/plan/limits.ts'
import { ValueError } from '../../src/plan/template.ts'
import { errorCode, Refusal } from './refusal.ts'

const PIECE_BYTES = 64 * 1024
const CAUSES: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EISDIR: 'is a folder, not a file',
  EACCES: 'may not be read by this user',
}

/** Reads up to a limit, because a pipe or a device has no size to ask for, and may have no end. */
function readBounded(file: string): Buffer {
  const descriptor = fs.openSync(file, 'r')
  try {
    const pieces: Buffer[] = []
    for (let size = 0; size <= MAX_FILE_BYTES;) {
      const piece = Buffer.allocUnsafe(PIECE_BYTES)
      const count = fs.readSync(descriptor, piece)
      if (!count) return Buffer.concat(pieces)
      pieces.push(piece.subarray(0, count))
      size += count
    }
    throw new ValueError(tooLarge())
  } finally {
    fs.closeSync(descriptor)
  }
}

/** Reads and interprets a file that the user named. Whatever is wrong with it becomes one sentence. */
export function readUserFile<T>(file: string, interpret: (bytes: Uint8Array) => T): T {
  try {
    return interpret(readBounded(file))
  } catch (error) {
    if (error instanceof ValueError)
      throw new Refusal(error.message.startsWith(file) ? error.message : `${file}: ${error.message}`)
    const code = errorCode(error)
    if (code) throw new Refusal(`${file} ${CAUSES[code] ?? `cannot be read (${code})`}.`)
    throw error
  }
}

/** A runbook’s text, for a caller that reports what is wrong with it in its own place. @throws ValueError */
export function readIncluded(file: string): string {
  try {
    return readUserFile(file, decodeText)
  } catch (error) {
    throw error instanceof Refusal ? new ValueError(error.message) : error
  }
}

export function textIfReadable(file: string): string | undefined {
  try {
    return readIncluded(file)
  } catch {
    return undefined
  }
}
