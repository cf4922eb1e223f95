import fs from 'node:fs'

/** Where this folder's path leads, if that is through a link. */
export function behindLinks(folder: string): string | undefined {
  const real = isFolder(folder) ? fs.realpathSync(folder) : folder
  return real === folder ? undefined : real
}

export function isFolder(file: string): boolean {
  return fs.existsSync(`${file}/.`)
}

/** The folder in which a cell with these values starts. What undoes an act does not follow a link that has been repointed. */
export function folderOf({ cwd, realCwd }: { cwd: string; realCwd?: string }): string {
  return realCwd === undefined || behindLinks(cwd) === realCwd ? cwd : realCwd
}
