import { printable } from '../../../src/report/printable.ts'
import { formatDiagnostic, type Diagnostic } from '../../../src/runbook/source/diagnostic.ts'
import { lint as lintFiles } from '../../api/lint.ts'
import { annotation } from '../terminal/annotation.ts'
import { EXIT } from '../terminal/exit.ts'

export interface LintFlags {
  format: 'text' | 'json' | 'github'
  strict?: boolean
  shellcheck: boolean
}

function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`
}

export function lint(paths: string[], flags: LintFlags): number {
  const result = lintFiles(paths, flags)
  const { files, errors, warnings, diagnostics } = result

  if (flags.format === 'json') {
    const flat = diagnostics.map(({ place, ...rest }) => ({ ...place, ...rest }))
    console.log(JSON.stringify({ ...result, diagnostics: flat }, undefined, 2))
  } else {
    for (const found of diagnostics) {
      console.log(printable(flags.format === 'github' ? annotationOf(found) : `${formatDiagnostic(found)}\n`))
    }
    const found = diagnostics.length ? `${count(errors, 'error')} and ${count(warnings, 'warning')}` : 'No mistakes'
    const note =
      flags.shellcheck && !result.shellcheck ? ' With shellcheck installed, lint finds more in shell cells.' : ''
    console.log(`${found} in ${count(files.length, 'file')}.${note}`)
  }
  return errors || (flags.strict && warnings) ? EXIT.failed : EXIT.done
}

function annotationOf({ severity, place, rule, reason, remedy }: Diagnostic): string {
  return annotation(severity, place, rule, `${reason}\n${remedy}`)
}
