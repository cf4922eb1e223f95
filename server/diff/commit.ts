// Reads files as a commit has them. It checks nothing out, and writes nothing.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { errorCode, Refusal } from '../system/refusal.ts'
import { type Bytes, bytesOnDisk, MAX_COMPARED_BYTES, namesOnDisk } from './files.ts'

const [LINK, SUBMODULE] = ['120000', '160000']
/** The system gives up after as many. */
const MAX_LINKS = 40
/** Inside a git hook these may be relative to another folder, or name the repository around a submodule. */
const OF_A_HOOK = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined }

interface Entry {
  mode: string
  id: string
}

/** The parser reads each file as it meets it, so git is waited for. @throws Refusal */
function git(folder: string, ...args: string[]): Buffer {
  const env = { ...process.env, ...OF_A_HOOK, GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' }
  const { status, stdout, stderr, error } = spawnSync('git', ['-C', folder, ...args], { env, maxBuffer: Infinity })
  if (error) throw new Refusal(errorCode(error) === 'ENOENT' ? 'git is not on PATH.' : `git failed: ${error.message}`)
  if (status !== 0) throw new Refusal(`git said: ${String(stderr).trim() || 'nothing, and failed'}`)
  return stdout
}

function lineFrom(folder: string, ...args: string[]): string {
  return String(git(folder, ...args)).replace(/\n$/, '')
}

function listFrom(folder: string, ...args: string[]): string[] {
  return String(git(folder, ...args))
    .split('\0')
    .filter(Boolean)
}

/** @throws Refusal */
export function repositoryOf(folder: string): string {
  try {
    return lineFrom(folder, 'rev-parse', '--show-toplevel')
  } catch (error) {
    throw new Refusal(`--base needs a git repository at ${folder}. ${(error as Error).message}`)
  }
}

function commitIn(root: string, revision: string): string {
  try {
    return lineFrom(root, 'rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`)
  } catch {
    const isShallow = lineFrom(root, 'rev-parse', '--is-shallow-repository') === 'true'
    const remedy = isShallow
      ? 'This clone is shallow, so fetch that commit first: "git fetch --deepen=1" gets one more, and "git fetch --unshallow" all.'
      : 'Name a commit, a branch or a tag, and fetch it first if it is a remote one.'
    throw new Refusal(`The repository at ${root} has no commit ${JSON.stringify(revision)}. ${remedy}`)
  }
}

export class Commit {
  readonly #root: string
  /** The files of the commit, by their absolute paths. */
  readonly #entries = new Map<string, Entry>()
  /** The files that a commit of everything would have now. */
  readonly #present: Set<string>
  readonly #submodules = new Map<string, Commit>()

  /** @throws Refusal */
  constructor(root: string, revision: string) {
    this.#root = root
    for (const line of listFrom(root, 'ls-tree', '-r', '-z', commitIn(root, revision))) {
      const [, mode = '', id = '', name = ''] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line) ?? []
      this.#entries.set(path.join(root, name), { mode, id })
    }
    const present = listFrom(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
    this.#present = new Set(present.map((name) => path.join(root, name)))
  }

  /** The absolute path of each file that either side has. */
  get paths(): string[] {
    return [...new Set([...this.#entries.keys(), ...this.#present])].sort()
  }

  /** The names that either side has in this folder. */
  namesIn(folder: string): string[] {
    const stored = [...this.#entries.keys()].filter((file) => path.dirname(file) === folder)
    return [...new Set([...stored.map((file) => path.basename(file)), ...namesOnDisk(folder)])]
  }

  /** A file that git knows nothing of, such as an ignored one, is no part of the change. It is read as it is now. */
  bytesOf(file: string, links = 0): Bytes | undefined {
    let holder = file
    while (!this.#entries.has(holder) && holder !== path.dirname(holder)) holder = path.dirname(holder)
    const entry = this.#entries.get(holder)
    if (!entry) return this.#isNew(file) ? undefined : bytesOnDisk(file)
    if (entry.mode === SUBMODULE) return holder === file ? undefined : this.#inSubmodule(holder, entry, file)
    if (entry.mode !== LINK) return holder === file ? this.#blobOf(file, entry) : undefined
    const target = path.resolve(path.dirname(holder), String(git(this.#root, 'cat-file', 'blob', entry.id)))
    return links < MAX_LINKS ? this.bytesOf(target + file.slice(holder.length), links + 1) : undefined
  }

  /** Whether this file is new, or the link or submodule that leads to it. */
  #isNew(file: string): boolean {
    return this.#present.has(file) || (file !== path.dirname(file) && this.#isNew(path.dirname(file)))
  }

  #inSubmodule(folder: string, { id }: Entry, file: string): Bytes | undefined {
    if (!fs.existsSync(path.join(folder, '.git'))) {
      // Nobody can read a submodule that is not checked out. If it has moved on, each of its files counts as changed.
      const isSame = lineFrom(this.#root, '--literal-pathspecs', 'ls-files', '--stage', '--', folder).includes(id)
      return isSame ? undefined : 0
    }
    const commit = this.#submodules.get(folder) ?? new Commit(folder, id)
    this.#submodules.set(folder, commit)
    return commit.bytesOf(file)
  }

  /** Most files have not changed, which their digest shows without starting git for each. */
  #blobOf(file: string, { id }: Entry): Bytes {
    const bytes = bytesOnDisk(file)
    const hash = createHash(id.length === 40 ? 'sha1' : 'sha256')
    if (typeof bytes === 'object' && hash.update(`blob ${bytes.length}\0`).update(bytes).digest('hex') === id)
      return bytes
    const size = Number(lineFrom(this.#root, 'cat-file', '-s', id))
    return size > MAX_COMPARED_BYTES ? size : git(this.#root, 'cat-file', 'blob', id)
  }
}
