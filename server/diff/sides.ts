// Finds the runbooks on the two sides of a change, and compares each with its earlier text.
import fs from 'node:fs'
import path from 'node:path'
import { type Change, harmless, located, quoted, startOf, weaker } from '../../src/diff/change.ts'
import { diffRunbook, readSide, type Side } from '../../src/diff/diff.ts'
import { type Files, pathsIn, withFoldersIn } from '../../src/diff/helpers.ts'
import { pairUp } from '../../src/diff/pairing.ts'
import { folderOf, joinPath } from '../../src/plan/paths.ts'
import { cellsOf } from '../../src/plan/plan.ts'
import { isMarkdownFile } from '../../src/runbook/syntax/tree.ts'
import { Folder, isPagePath } from '../documents/folder.ts'
import { isFolder } from '../system/folders.ts'
import { Refusal } from '../system/refusal.ts'
import { readUserFile } from '../system/user-file.ts'
import { Commit, repositoryOf } from './commit.ts'
import { bytesOnDisk, filesOf } from './files.ts'

export interface Review {
  /** How many files were looked at. */
  files: number
  changes: Change[]
}

/** Compares two runbooks, or two folders of them. @throws Refusal */
export function diffPaths(old: string, now: string): Review {
  if (isFolder(old) && isFolder(now)) return diffFolders(old, now)
  // These two may be pipes, as in `<(git show …)`.
  const given = new Map([...new Set([old, now])].map((file) => [file, readUserFile(file, (bytes) => bytes)]))
  const files = filesOf((file) => given.get(file) ?? bytesOnDisk(file))
  return { files: 1, changes: diffRunbook({ file: old, files }, { file: now, files }) }
}

function diffFolders(old: string, now: string): Review {
  const files = filesOf(bytesOnDisk)
  const sidesIn = (folder: string): Side[] =>
    [...new Folder(folder).scan().values()].map((file) => ({
      file: path.join(folder, path.relative(folder, file)),
      files,
    }))
  const { pairs, gone, added } = pairUp(sidesIn(old), sidesIn(now), ({ file }, isOld) =>
    path.relative(isOld ? old : now, file),
  )
  const count = pairs.size + gone.length + added.length
  if (!count) throw new Refusal(`Found no .mdx or .md file in ${old} or ${now}.`)
  return {
    files: count,
    changes: [...[...pairs].flatMap((pair) => diffRunbook(...pair)), ...diffUnpaired(gone, added)],
  }
}

/** Compares the runbooks at these paths, as they are on disk, with those of a commit. @throws Refusal */
export function diffWithCommit(revision: string, paths: string[]): Review {
  const reviews = paths.map((given) => diffOneWithCommit(revision, given))
  return {
    files: reviews.reduce((sum, { files }) => sum + files, 0),
    changes: reviews.flatMap(({ changes }) => changes),
  }
}

/** Git knows a file by its real folder. The file, and the folders above it, may have been deleted. */
function resolved(given: string): { folder: string; target: string } {
  let folder = path.resolve(given)
  while (!isFolder(folder)) folder = path.dirname(folder)
  const real = fs.realpathSync(folder)
  return { folder: real, target: path.join(real, path.relative(folder, path.resolve(given))) }
}

function diffOneWithCommit(revision: string, given: string): Review {
  const { folder, target } = resolved(given)
  const root = repositoryOf(folder)
  const commit = new Commit(root, revision)
  const [old, now] = [
    filesOf(
      (file) => commit.bytesOf(path.resolve(file)),
      (inner) => commit.namesIn(path.resolve(inner)),
    ),
    filesOf(bytesOnDisk),
  ]
  const nameOf = (file: string): string => path.relative('.', file)
  const exists = (file: string): boolean => (old.contentOf(file) ?? now.contentOf(file)) !== undefined
  const pagesIn = (top: string): string[] =>
    commit.paths
      .filter((file) => isPagePath(path.relative(top, file)))
      .map(nameOf)
      .filter(exists)
  const pages = isPagePath(`any${path.extname(target)}`) && exists(nameOf(target)) ? [nameOf(target)] : pagesIn(target)
  if (!pages.length) throw new Refusal(`Found no .mdx or .md file at ${given}, neither now nor in ${revision}.`)

  const sideOf = (file: string, files: Files): Side => ({ file, files })
  const compare = (file: string): Change[] =>
    mayHaveChanged(file, old, now) ? diffRunbook(sideOf(file, old), sideOf(file, now)) : []
  const isInBoth = (file: string): boolean => [old, now].every((files) => files.contentOf(file) !== undefined)
  const onlyIn = (files: Files, among = pages): Side[] =>
    among.filter((file) => !isInBoth(file) && files.contentOf(file) !== undefined).map((file) => sideOf(file, files))
  // What is harmless in a part by itself may weaken a runbook that includes it.
  const asked = new Set(pages)
  const includers = pagesIn(root).filter(
    (file) => !asked.has(file) && isInBoth(file) && now.contentOf(file)?.includes('<Include'),
  )
  const changes = [
    ...pages.filter(isInBoth).flatMap(compare),
    // A runbook that is new at this path may have been moved here from anywhere.
    ...diffUnpaired(onlyIn(old, [...new Set([...pages, ...pagesIn(root)])]), onlyIn(now), ({ file }) =>
      asked.has(file),
    ),
    ...includers.flatMap(compare).filter(({ place }) => asked.has(place?.file ?? '')),
  ]
  return { files: pages.length, changes }
}

/** Parsing takes most of the time, so it is spared where neither the file nor any that it may name has changed. */
function mayHaveChanged(runbook: string, old: Files, now: Files): boolean {
  const [reached, folders] = [new Set([runbook]), new Set([''])]
  for (const file of reached) {
    const content = now.contentOf(file)
    if (content !== old.contentOf(file)) return true
    if (content === undefined) continue
    if (/\.(mdx?|markdown)$/i.test(file) && hasHiddenPaths(file, content)) return true
    for (const folder of withFoldersIn(content, [folderOf(file), ''])) folders.add(folder)
    for (const name of pathsIn(content)) for (const folder of folders) reached.add(joinPath(folder, name))
  }
  return false
}

/** Only the parser knows where a path leads from a `cwd`, or which file an unusual attribute names. */
function hasHiddenPaths(file: string, page: string): boolean {
  // Where a page has steps, only its front matter can have a `cwd`. Plain Markdown may have one on any block.
  const hasSteps = !isMarkdownFile(file) && /^<Step /m.test(page)
  const [frontMatter] = (hasSteps && /^---\n[^]*?\n---\n/.exec(page)) || [page]
  return /\bcwd\b/.test(frontMatter) || /\b(src|signers)\s*=(?!(["'])[\w./-]*[./]\w+\2)/.test(page)
}

/** A runbook that is gone may be one that is new under another name. */
function diffUnpaired(old: Side[], now: Side[], isAsked: (side: Side) => boolean = () => true): Change[] {
  const { pairs, gone, added } = pairUp(
    old,
    now,
    ({ file, files }) => files.contentOf(file),
    (side) => readSide(side).plan.title,
    ({ file }) => file.replace(/\.\w+$/, ''),
  )
  return [
    ...[...pairs].flatMap(([was, is]) => [...located(moveOf(was, is), startOf(is.file)), ...diffRunbook(was, is)]),
    ...gone.filter(isAsked).flatMap((side) => diffRunbook(side, undefined)),
    ...added.flatMap((side) => diffRunbook(undefined, side)),
  ]
}

function moveOf(old: Side, now: Side): Change[] {
  const { plan } = readSide(old)
  const what = `The runbook was ${quoted(old.file)}`
  const startsElsewhere =
    [plan, ...cellsOf(plan)].some(({ cwd }) => cwd !== undefined) && folderOf(old.file) !== folderOf(now.file)
  if (startsElsewhere) return [weaker(`${what}, so its "cwd" may be another folder.`)]
  return plan.body.length ? [harmless(`${what}.`)] : []
}
