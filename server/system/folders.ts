import fs from 'node:fs'

/** Where this folder's path leads, if that is through a link. */
export function behindLinks(folder: string): string | undefined {
  const real = isFolder(folder) ? fs.realpathSync(folder) : folder
  return real === folder ? undefined : real
}

export function isFolder(file: string): boolean {
  return fs.existsSync(`${file}/.`)
}
