import path from 'node:path'
import { lint as lintFiles } from '../../src/lint/lint.ts'
import { formatDiagnostic } from '../../src/runbook/diagnostic.ts'
import { Folder } from '../http/folder.ts'
import { annotation } from '../lint/annotation.ts'
import { MACHINE } from '../lint/host.ts'
import { hasShellcheck, shellcheck } from '../lint/shellcheck.ts'
import { Refusal } from '../refusal.ts'
import { EXIT } from './exit.ts'
import { printable } from '../../src/report/printable.ts'

export interface LintFlags {
  format: 'text' | 'json' | 'github'
  strict?: boolean
  shellcheck: boolean
}

function filesAt(given: string): string[] {
  const files = [...new Folder(given).scan().values()]
  if (!files.length) throw new Refusal(`Found no .mdx or .md file in ${given}.`)
  return path.isAbsolute(given) ? files : files.map((file) => path.relative('.', file))
}

function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`
}

export function lint(paths: string[], flags: LintFlags): number {
  const given = paths.flatMap(filesAt)
  const usesShellcheck = flags.shellcheck && hasShellcheck()
  const { files, diagnostics } = lintFiles(given, MACHINE, usesShellcheck ? shellcheck : undefined)
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length
  const warnings = diagnostics.length - errors

  if (flags.format === 'json') {
    const flat = diagnostics.map(({ place, ...rest }) => ({ ...place, ...rest }))
    console.log(
      JSON.stringify({ files, errors, warnings, shellcheck: usesShellcheck, diagnostics: flat }, undefined, 2),
    )
  } else {
    for (const found of diagnostics) {
      console.log(printable(flags.format === 'github' ? annotation(found) : `${formatDiagnostic(found)}\n`))
    }
    const found = diagnostics.length ? `${count(errors, 'error')} and ${count(warnings, 'warning')}` : 'No mistakes'
    const note =
      flags.shellcheck && !usesShellcheck ? ' With shellcheck installed, lint finds more in shell cells.' : ''
    console.log(`${found} in ${count(files.length, 'file')}.${note}`)
  }
  return errors || (flags.strict && warnings) ? EXIT.failed : EXIT.done
}
