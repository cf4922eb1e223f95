// The team's repository, as a store of files under names. Each name is a ref to a commit that has no parent.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { makePrivateFolder, stateHome } from '../store/home.ts'
import { callGit, type GitCall, GitFailure } from './git.ts'

/** A lock is confirmed before each action, and Stop has to wait for that. A run's output may be many megabytes. */
export const [SHORT_MS, LONG_MS] = [10_000, 120_000]

/** The repository has answered a push with no, so the ref is surely not what was pushed. */
export class PushRefused extends GitFailure {}

export interface StoredFile {
  name: string
  object: string
  bytes: number
}

export class Repository {
  readonly url: string
  /** This is a cache. Its objects are found by their hashes, so that any number of commands can use it at once. */
  readonly folder: string

  constructor(url: string) {
    this.url = url
    this.folder = path.join(stateHome(), 'team', createHash('sha256').update(url).digest('hex').slice(0, 16))
  }

  /** Asks for the commit of each ref that fits. @throws GitFailure */
  async list(pattern: string): Promise<Map<string, string>> {
    const listing = await this.#git(['ls-remote', '--', this.url, pattern], { limitMs: SHORT_MS })
    const lines = listing.toString().matchAll(/^(\w+)\t(refs\/stepgate\/.*)$/gm)
    return new Map([...lines].map(([, commit = '', ref = '']) => [ref, commit]))
  }

  /** Fetches what the ref is now, unless that is here already. It is undefined if there is no such ref. @throws GitFailure */
  async latest(ref: string, limitMs: number): Promise<{ commit: string; files: StoredFile[] } | undefined> {
    for (let fetched: string | undefined; ;) {
      const commit = (await this.list(ref)).get(ref)
      if (commit === undefined) return undefined
      const known = await this.#filesIn(commit)
      if (known) return { commit, files: known }
      if (commit === fetched) throw new GitFailure(`${ref} is not what Stepgate writes there.`)
      await this.fetch([ref], limitMs)
      // If the ref has moved on meanwhile, another commit has come.
      const files = await this.#filesIn((fetched = commit))
      if (files) return { commit, files }
    }
  }

  async fetch(refs: string[], limitMs: number): Promise<void> {
    const options = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules']
    await this.#git(['fetch', ...options, '--stdin', '--', this.url], { input: refs.join('\n'), limitMs })
  }

  /** The size of each of these objects that is a file here. */
  async sizes(objects: string[]): Promise<(number | undefined)[]> {
    const input = objects.map((object) => `${object}\n`).join('')
    const answer = await this.#git(['cat-file', '--batch-check=%(objecttype) %(objectsize)'], {
      input,
      limitMs: LONG_MS,
    })
    const lines = answer.toString().split('\n').slice(0, -1)
    return lines.map((line) => (line.startsWith('blob ') ? Number(line.slice('blob '.length)) : undefined))
  }

  async read(files: Omit<StoredFile, 'name'>[]): Promise<Buffer[]> {
    const input = files.map(({ object }) => `${object}\n`).join('')
    const all = await this.#git(['cat-file', '--batch=%(objectsize)'], { input, limitMs: LONG_MS })
    let end = -1
    return files.map(({ bytes }) => {
      const start = end + 1 + `${bytes}\n`.length
      return all.subarray(start, (end = start + bytes))
    })
  }

  /** Makes a commit of these files here, and returns it. */
  async commit(files: Map<string, Buffer>, message: string): Promise<string> {
    const data = (bytes: Buffer): Buffer[] => [Buffer.from(`data ${bytes.length}\n`), bytes, Buffer.from('\n')]
    const input = Buffer.concat([
      Buffer.from(`commit refs/draft\nmark :1\ncommitter Stepgate <> ${Math.floor(Date.now() / 1000)} +0000\n`),
      ...data(Buffer.from(`${message}\n`)),
      ...[...files].flatMap(([name, bytes]) => [Buffer.from(`M 100644 inline ${name}\n`), ...data(bytes)]),
      Buffer.from('\nget-mark :1\nreset refs/draft\n'),
    ])
    return (await this.#git(['fast-import', '--quiet'], { input, limitMs: LONG_MS })).toString().trim()
  }

  /**
   * Sets the ref if it is still `expected`, or still missing. Of several pushes at once, the repository takes one.
   * @throws PushRefused, or another GitFailure if nobody knows whether the push has arrived.
   */
  async push(ref: string, commit: string, expected: string | undefined, limitMs: number): Promise<void> {
    const options = ['--porcelain', '--no-verify', '--no-signed', `--force-with-lease=${ref}:${expected ?? ''}`]
    const { stdout, problem } = await callGit(
      await this.#made(),
      ['push', ...options, '--', this.url, `${commit}:${ref}`],
      { limitMs },
    )
    const rejection = /^!\t.*\t\[(?:remote )?rejected\] (.*)/m.exec(stdout.toString())?.[1]
    if (rejection) throw new PushRefused(`The push was refused ${rejection}. ${problem ?? ''}`.trim())
    if (problem) throw new GitFailure(problem)
  }

  /** Clears out the commits of earlier pushes, once there are many. */
  async tidy(): Promise<void> {
    await callGit(this.folder, ['-c', 'gc.pruneExpire=1.hour.ago', 'gc', '--auto', '--quiet'], { limitMs: SHORT_MS })
  }

  async #filesIn(commit: string): Promise<StoredFile[] | undefined> {
    const { stdout, problem } = await callGit(this.folder, ['ls-tree', '-r', '-l', commit], { limitMs: SHORT_MS })
    const listing = stdout.toString()
    if (problem || / BAD\t/.test(listing)) return undefined
    const lines = listing.matchAll(/^\d+ blob (\w+) +(\d+)\t(.*)$/gm)
    return [...lines].map(([, object = '', bytes, name = '']) => ({ name, object, bytes: Number(bytes) }))
  }

  async #git(args: string[], call: GitCall): Promise<Buffer> {
    const { stdout, problem } = await callGit(await this.#made(), args, call)
    if (problem) throw new GitFailure(problem)
    return stdout
  }

  /** The cache appears whole or not at all, since two commands may make it at once. */
  async #made(): Promise<string> {
    const { folder } = this
    if (fs.existsSync(folder)) return folder
    const draft = fs.mkdtempSync(path.join(makePrivateFolder(path.dirname(folder)), 'draft-'))
    try {
      const { problem } = await callGit(draft, ['init', '--quiet', '--bare', '--template='], { limitMs: SHORT_MS })
      if (problem) throw new GitFailure(problem)
      fs.renameSync(draft, folder)
    } catch (error) {
      fs.rmSync(draft, { recursive: true, force: true })
      if (!fs.existsSync(folder)) throw error
    }
    return folder
  }
}
