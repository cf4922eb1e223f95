import fs from 'node:fs'
import path from 'node:path'
import { errorCode, Refusal } from '../system/refusal.ts'

export interface NewFile {
  /** Its path in the folder. */
  name: string
  content: Buffer
  isProgram?: boolean
}

const CAUSES: Record<string, string> = {
  ENOTDIR: 'a file is where a folder should be',
  EEXIST: 'something else is in the way',
  EACCES: 'this user may not write there',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
}

/** Writes the files that are not there yet, and returns them. If any is there with other content, it writes none. */
export function writeNew(folder: string, files: NewFile[]): NewFile[] {
  const pathOf = ({ name }: NewFile): string => path.join(folder, name)
  const isSame = (file: NewFile): boolean =>
    fs.statSync(pathOf(file), { throwIfNoEntry: false })?.isFile() === true &&
    fs.readFileSync(pathOf(file)).equals(file.content)
  try {
    const missing = files.filter((file) => !fs.lstatSync(pathOf(file), { throwIfNoEntry: false }))
    const other = files.find((file) => !missing.includes(file) && !isSame(file))
    if (other) {
      throw new Refusal(`${pathOf(other)} is already there, so nothing was written. Move it, or name another folder.`)
    }
    for (const file of missing) fs.mkdirSync(path.dirname(pathOf(file)), { recursive: true })
    for (const file of missing) {
      fs.writeFileSync(pathOf(file), file.content, { flag: 'wx', mode: file.isProgram ? 0o777 : 0o666 })
    }
    return missing
  } catch (error) {
    const code = errorCode(error)
    throw code ? new Refusal(`Cannot write in ${folder}: ${CAUSES[code] ?? code}.`) : error
  }
}
