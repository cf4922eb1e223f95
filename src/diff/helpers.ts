// Finds the files that a runbook's commands name, such as scripts and zx imports. A check is only as strict as they are.
import { folderOf, joinPath } from '../plan/paths.ts'
import type { ReadFile } from '../runbook/parse.ts'
import { type Change, quoted, weaker } from './change.ts'
import { bareCode } from './comments.ts'
import { pairUp } from './pairing.ts'

/** The files of one side of a change. */
export interface Files {
  read: ReadFile
  /** A file's text, or a digest where it is no text. Nothing if there is no such file. A name with a `*` has the texts of all that it matches. */
  contentOf(file: string): string | undefined
}

export interface Helper {
  file: string
  content: string
}

/** Matches what stands for a folder at the start of a path, such as `"$STEPGATE_RUNBOOK_DIR"/` and `$(dirname "$0")/`. */
const SOME_FOLDER = /(?:\$\w+|\$\{[^{}]*\}|(?<=[})]))"?\//g
const WORD = /[\p{L}\p{N}_.@+/*-]+/gu
/** Matches a folder that a cell enters, or that is a variable's value. */
const FOLDER = /(?:\b(?:cd|pushd)[ (]+(?:-- +)?|(?:\w=|: )(?=["']?\.\.?\/))["'`]?([\p{L}\p{N}_.@+/-]+)/gu
const PYTHON_IMPORT = /^ *(?:from +\.?([\w.]+) +import|import +([\w.]+)(?: +as \w+)? *$)/gm
const QUOTED = [/"([^"\n]+)(?=")/g, /'([^'\n]+)(?=')/g]
const LIKE_A_PATH = /[./][^./]/
const LONGEST_PATH = 1000
const LANGUAGES = [
  ['sh', /\.(ba)?sh$/],
  ['zx', /\.[cm]?[jt]s$/],
] as const

/** Every word and every quoted text that could be a relative path. */
export function pathsIn(text: string): string[] {
  const plain = text.replace(SOME_FOLDER, './')
  const inQuotes = QUOTED.flatMap((form) => [...plain.matchAll(form)].map(([, inner = '']) => inner))
  const modules = [...text.matchAll(PYTHON_IMPORT)].map(
    ([, from, name]) => `${(from ?? name)?.replaceAll('.', '/')}.py`,
  )
  const words = new Set([...(plain.match(WORD) ?? []), ...inQuotes, ...modules])
  return [...words].filter((word) => isRelative(word) && LIKE_A_PATH.test(word) && /[^./*]/.test(word))
}

function isRelative(path: string): boolean {
  return !path.startsWith('/') && path.length < LONGEST_PATH
}

/** These folders, and those that the text may go on to from each of them. */
export function withFoldersIn(text: string, folders: string[]): string[] {
  const named = [...text.replace(SOME_FOLDER, './').matchAll(FOLDER)].map(([, name = '']) => name).filter(isRelative)
  return [...new Set([...folders, ...named.flatMap((name) => folders.map((folder) => joinPath(folder, `${name}/`)))])]
}

/**
 * The files that this code names, and those that they name in turn. Nobody knows where a cell will stand, so a path is
 * tried from each of `folders`. The keys say how a file was reached, and so stay the same when a runbook moves.
 */
export function helpersIn(code: string, folders: string[], files: Files): Map<string, Helper> {
  const found = new Map<string, Helper>()
  const seen = new Set<string>()
  const texts = [{ key: '', text: code, from: folders }]
  for (const { key, text, from } of texts) {
    for (const path of pathsIn(text).filter((each) => !/\.(mdx?|markdown)$/i.test(each))) {
      let way = `${key}\n${joinPath('', path)}`
      for (const file of from.map((folder) => joinPath(folder, path))) {
        const content = seen.has(file) ? undefined : files.contentOf(file)
        seen.add(file)
        if (content === undefined) continue
        way += '/'
        found.set(way, { file, content })
        texts.push({
          key: way,
          text: bareContent({ file, content }),
          from: [...withFoldersIn(content, [folderOf(file)]), ...folders],
        })
      }
    }
  }
  return found
}

function bareContent({ file, content }: Helper): string {
  const [lang] = LANGUAGES.find(([, ending]) => ending.test(file)) ?? []
  // The first line chooses the interpreter and its options, although it looks like a comment.
  return lang ? `${/^#!.*\n/.exec(content)?.[0] ?? ''}${bareCode(lang, content)}` : content
}

/** `user` is what names the files, as in "the check". */
export function compareHelpers(old: Map<string, Helper>, now: Map<string, Helper>, user: string): Change[] {
  const { pairs, gone, added } = pairUp([...old], [...now], ([way]) => way)
  const edited = [...pairs].filter(
    ([[, was], [, is]]) => was.content !== is.content && bareContent(was) !== bareContent(is),
  )
  const report = ([, { file }]: [string, Helper], how: string): Change =>
    weaker(`The file ${quoted(file)}, which ${user} names, ${how}.`)
  return [
    ...edited.map(([, helper]) => report(helper, 'has changed')),
    ...gone.map((helper) => report(helper, 'is gone')),
    ...added.map((helper) => report(helper, 'is new')),
  ]
}
