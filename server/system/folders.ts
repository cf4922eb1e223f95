import fs from 'node:fs'

export function isFolder(file: string): boolean {
  return fs.existsSync(`${file}/.`)
}
