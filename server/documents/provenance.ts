import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import type { Created, Source } from '../../src/run/state/events.ts'
import { versionOf } from './version.ts'

/** Which text a run followed, in terms that somebody can look up later. */
export async function provenanceOf({ path: file, text }: Source): Promise<Pick<Created, 'sha256' | 'git'>> {
  const sha256 = versionOf(text)
  const folder = path.dirname(file)
  if (!isInRepository(folder)) return { sha256 }
  try {
    const [commit, changes] = await Promise.all([
      git(folder, 'rev-parse', 'HEAD'),
      git(folder, 'status', '--porcelain', '--ignored', '--', file),
    ])
    return { sha256, git: { commit, isModified: changes !== '' } }
  } catch {
    // The machine has no git, or the folder has no commit yet.
    return { sha256 }
  }
}

/** The addresses that this user commits under in these folders. */
export async function gitAddresses(folders: string[]): Promise<string[]> {
  // Git exits with 1 where no address is set.
  const set = await Promise.all(folders.map((folder) => git(folder, 'config', 'user.email').catch(() => '')))
  return [...new Set([...set, process.env.GIT_AUTHOR_EMAIL ?? ''])].filter(Boolean)
}

async function git(cwd: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)('git', ['--no-optional-locks', ...args], { cwd, timeout: 10_000 })).stdout.trim()
}

function isInRepository(folder: string): boolean {
  return (
    fs.existsSync(path.join(folder, '.git')) ||
    (folder !== path.dirname(folder) && isInRepository(path.dirname(folder)))
  )
}
