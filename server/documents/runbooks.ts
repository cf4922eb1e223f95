// Reads every page of a folder, and tells its runbooks from their parts and from prose.
import fs from 'node:fs'
import path from 'node:path'
import { errorMessage } from '../../src/plan/wording.ts'
import { formatDiagnostic } from '../../src/runbook/source/diagnostic.ts'
import { Folder } from './folder.ts'
import { readRunbook, type Runbook } from './load.ts'

export interface FoundRunbook {
  /** The path as the user would type it. */
  file: string
  /** This is missing where the file cannot be read. */
  runbook?: Runbook
  /** Why it would not run. */
  mistakes: string[]
  /** The runbooks of the folder that include it, however indirectly. */
  includedBy: string[]
}

function read(file: string): FoundRunbook {
  try {
    const runbook = readRunbook(file)
    const mistakes = runbook.diagnostics.filter(({ severity }) => severity === 'error').map(formatDiagnostic)
    return { file, runbook, mistakes, includedBy: [] }
  } catch (error) {
    return { file, mistakes: [errorMessage(error)], includedBy: [] }
  }
}

/** `prose` has the pages with no step and no mistake. @throws Refusal */
export function runbooksIn(given: string): { runbooks: FoundRunbook[]; prose: string[] } {
  const folder = new Folder(given)
  const files = [...folder.scan().values(), ...folder.leftOut]
  const pages = files.map((file) => read(path.isAbsolute(given) ? file : path.relative('.', file)))
  const realPathOf = (file: string): string => (fs.existsSync(file) ? fs.realpathSync(file) : file)
  const pagesAt = Map.groupBy(pages, ({ file }) => realPathOf(file))
  for (const { file, runbook } of pages)
    for (const included of runbook?.includes ?? [])
      for (const part of pagesAt.get(realPathOf(included.path)) ?? []) part.includedBy.push(file)
  const isRunbook = ({ runbook, mistakes }: FoundRunbook): boolean =>
    Boolean(mistakes.length || runbook?.plan.body.length)
  return { runbooks: pages.filter(isRunbook), prose: pages.filter((page) => !isRunbook(page)).map(({ file }) => file) }
}
