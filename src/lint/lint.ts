import { folderOf, joinPath } from '../plan/paths.ts'
import type { PlanNode } from '../plan/plan.ts'
import { ValueError } from '../plan/template.ts'
import { parseRunbook } from '../runbook/parse.ts'
import type { Diagnostic } from '../runbook/source/diagnostic.ts'
import { readLintedFile, type LintedFile, type LintMachine } from './code/linted-file.ts'
import { covers, ignoresIn, mistakesIn } from './ignores.ts'
import { PARSER_WARNINGS, RULES } from './rules/all.ts'

export interface Report {
  /** The files that were asked for, and the files that they include. */
  files: string[]
  /** They are sorted by file, then by position. */
  diagnostics: Diagnostic[]
}

/** Returns the findings of another program, such as ShellCheck, with their positions in the linted files. */
type Checker = (lintedFiles: LintedFile[]) => Diagnostic[]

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

function findingsIn(linted: LintedFile): Diagnostic[] {
  return RULES.flatMap(({ name, severity = 'warning' as const, check }) =>
    [...check(linted)].map((finding) => ({ severity, rule: name, ...finding })),
  )
}

/** Reads runbooks, and runs nothing in them. */
export function lint(given: string[], host: LintMachine, checker: Checker = () => []): Report {
  const files = new Set(given.map((file) => joinPath('', file)))
  const lintedFiles: LintedFile[] = []
  const parsed: Diagnostic[] = []
  for (const file of files) {
    try {
      const text = host.read(file)
      const runbook = parseRunbook(text, file, host.read, { readMdx: host.readMdx })
      parsed.push(...runbook.diagnostics)
      lintedFiles.push(readLintedFile(file, text, runbook, host))
      for (const included of includedBy(file, runbook.plan.body)) files.add(included)
    } catch (error) {
      if (error instanceof ValueError) parsed.push(failure(file, error.message, 'Mend the file, or leave it out.'))
      else if (error instanceof RangeError) parsed.push(failure(file, 'It is nested too deeply.', 'Flatten it.'))
      else throw error
    }
  }
  const lintedAt = new Map(lintedFiles.map((linted) => [linted.file, linted]))
  for (const linted of lintedFiles)
    for (const file of includedBy(linted.file, linted.plan.body)) lintedAt.get(file)?.includers.push(linted)

  const ignores = new Map(lintedFiles.map((linted) => [linted.file, ignoresIn(linted)]))
  const isKept = (found: Diagnostic): boolean => !ignores.get(found.place.file)?.some((each) => covers(each, found))
  const known = [...new Set([...KNOWN, ...parsed.map(({ rule }) => rule)])]
  const all = [
    // A format error cannot be switched off: `run` would refuse the file all the same.
    ...parsed.filter((found) => found.severity === 'error' || isKept(found)),
    ...[...lintedFiles.flatMap(findingsIn), ...checker(lintedFiles)].filter(isKept),
    ...[...ignores.values()].flat().flatMap((ignore) => mistakesIn(ignore, known)),
  ]
  // An included file is parsed once for each runbook that it is part of.
  const diagnostics = [...new Map(all.map((found) => [JSON.stringify(found), found])).values()].sort(
    ({ place: a }, { place: b }) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column,
  )
  return { files: [...files], diagnostics }
}
