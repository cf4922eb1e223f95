import { folderOf, joinPath } from '../plan/paths.ts'
import type { PlanNode } from '../plan/plan.ts'
import { ValueError } from '../plan/template.ts'
import { parseRunbook } from '../runbook/parse.ts'
import type { Diagnostic } from '../runbook/source/diagnostic.ts'
import { readBook, type Book, type Host } from './code/linted-file.ts'
import { covers, ignoresIn, mistakesIn } from './ignores.ts'
import { PARSER_WARNINGS, RULES } from './rules/all.ts'

export interface Report {
  /** Those that were asked for, and those that they include. */
  files: string[]
  /** By file, then by place. */
  diagnostics: Diagnostic[]
}

/** Another program's findings, with their places in the books. */
export type Checker = (books: Book[]) => Diagnostic[]

const KNOWN = [...RULES.map(({ name }) => name), ...PARSER_WARNINGS, 'shellcheck']

function includedBy(file: string, body: PlanNode[]): string[] {
  return body.flatMap((node) => {
    if (node.kind === 'step') return []
    return node.kind === 'loop' ? includedBy(file, node.body) : joinPath(folderOf(file), node.src)
  })
}

function failure(file: string, reason: string, remedy: string): Diagnostic {
  return { severity: 'error', place: { file, line: 1, column: 1 }, rule: 'unreadable', reason, remedy }
}

function findingsIn(book: Book): Diagnostic[] {
  return RULES.flatMap(({ name, severity = 'warning' as const, check }) =>
    [...check(book)].map((finding) => ({ severity, rule: name, ...finding })),
  )
}

/** Reads runbooks, and runs nothing in them. */
export function lint(given: string[], host: Host, checker: Checker = () => []): Report {
  const files = new Set(given.map((file) => joinPath('', file)))
  const books: Book[] = []
  const parsed: Diagnostic[] = []
  for (const file of files) {
    try {
      const text = host.read(file)
      const runbook = parseRunbook(text, file, host.read)
      parsed.push(...runbook.diagnostics)
      books.push(readBook(file, text, runbook, host))
      for (const included of includedBy(file, runbook.plan.body)) files.add(included)
    } catch (error) {
      if (error instanceof ValueError) parsed.push(failure(file, error.message, 'Mend the file, or leave it out.'))
      else if (error instanceof RangeError) parsed.push(failure(file, 'It is nested too deeply.', 'Flatten it.'))
      else throw error
    }
  }
  const bookOf = new Map(books.map((book) => [book.file, book]))
  for (const book of books)
    for (const file of includedBy(book.file, book.plan.body)) bookOf.get(file)?.includers.push(book)

  const ignores = new Map(books.map((book) => [book.file, ignoresIn(book)]))
  const isKept = (found: Diagnostic): boolean => !ignores.get(found.place.file)?.some((each) => covers(each, found))
  const known = [...new Set([...KNOWN, ...parsed.map(({ rule }) => rule)])]
  const all = [
    // A format error cannot be switched off: `run` would refuse the file all the same.
    ...parsed.filter((found) => found.severity === 'error' || isKept(found)),
    ...[...books.flatMap(findingsIn), ...checker(books)].filter(isKept),
    ...[...ignores.values()].flat().flatMap((ignore) => mistakesIn(ignore, known)),
  ]
  // An included file is parsed once for each runbook that it is part of.
  const diagnostics = [...new Map(all.map((found) => [JSON.stringify(found), found])).values()].sort(
    ({ place: a }, { place: b }) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column,
  )
  return { files: [...files], diagnostics }
}
