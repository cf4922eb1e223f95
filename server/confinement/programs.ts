import fs from 'node:fs'
import path from 'node:path'
import { CannotConfine } from './confinement.ts'

/** The user's PATH, and the system's folders, which an ordinary user's PATH may lack. */
export function systemPath(): string {
  const folders = [...(process.env.PATH ?? '').split(path.delimiter), '/usr/bin', '/bin', '/usr/sbin', '/sbin']
  return folders.filter((folder) => path.isAbsolute(folder)).join(path.delimiter)
}

/** @throws CannotConfine */
export function systemProgram(name: string): string {
  const files = systemPath()
    .split(path.delimiter)
    .map((folder) => path.join(folder, name))
  const found = files.find((file) => fs.existsSync(file))
  if (!found) throw new CannotConfine(`${name} is not installed`)
  return found
}
