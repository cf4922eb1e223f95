import fs from 'node:fs'
import path from 'node:path'
import ts from 'typescript'
import { readLintedFile } from '../../src/lint/code/linted-file.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { lineOf } from '../../src/plan/plan.ts'
import { MACHINE } from '../../server/lint/machine.ts'

const OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2024,
  module: ts.ModuleKind.NodeNext,
  types: ['node'],
  strict: true,
  // Each `process.env.NAME` could be undefined to the compiler. Lint's unset-variable is what checks those.
  strictNullChecks: false,
  noImplicitAny: false,
  noUnusedLocals: true,
  allowJs: true,
  skipLibCheck: true,
  noEmit: true,
}

/** Checks each zx cell as a module beside its runbook, in one program. The project's own `tsc` checks the helpers. */
export function typeErrorsIn(files: string[]) {
  const cells = new Map(
    files.flatMap((file) => {
      const text = fs.readFileSync(file, 'utf8')
      const { codes } = readLintedFile(file, text, parseRunbook(text, file, MACHINE.read), MACHINE)
      return codes.flatMap(({ cell }) =>
        cell.lang === 'zx' ? [[`${file}.${cell.place.line}.mts`, cell] as const] : [],
      )
    }),
  )
  const host = ts.createCompilerHost(OPTIONS)
  host.readFile = (name) => (cells.has(name) ? `${cells.get(name)!.code}\nimport 'zx/globals'` : ts.sys.readFile(name))
  const program = ts.createProgram([...cells.keys()], OPTIONS, host)
  const errors = [...cells].flatMap(([name, cell]) => {
    const source = program.getSourceFile(name)!
    return [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)].map((error) => {
      const line = lineOf(cell, source.getLineAndCharacterOfPosition(error.start ?? 0).line)
      return `${path.relative('.', cell.place.file)}:${line}: ${ts.flattenDiagnosticMessageText(error.messageText, '\n')}`
    })
  })
  return { cells: cells.size, errors }
}
