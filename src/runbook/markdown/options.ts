// In plain Markdown a fence's options may be another tool's, so most mistakes in them cost only a warning.
import type { Code } from 'mdast'
import { nearest } from '../../plan/suggest.ts'
import { readCell } from '../fences/cell.ts'
import { checkNearMisses, checkShown, intendedLabel } from '../fences/fence.ts'
import { CELL_OPTIONS, type FenceOption, optionsOf } from '../fences/options.ts'
import type { Diagnostic } from '../source/diagnostic.ts'
import { Source } from '../source/source.ts'
import type { Info } from './info.ts'

export type Flaw = Omit<Diagnostic, 'place' | 'severity'>

/** Without one of these, a cell would run where it should not, or prove less than its author meant. */
const GUARDS = ['norun', 'host', 'with', 'capture', 'stable']

function mistakesOf(source: Source, check: (scratch: Source) => unknown): Diagnostic[] {
  const scratch = new Source(source.text, source.file)
  check(scratch)
  return scratch.diagnostics
}

function optionAt({ place }: Diagnostic, options: FenceOption[]): FenceOption | undefined {
  return options.find((option) => option.place.column === place.column && option.place.line === place.line)
}

/** Reports the mistake, and returns the option that was probably meant. No other tool has `verify`, so that is an error. */
function report(source: Source, mistake: Diagnostic, option: FenceOption | undefined): string | undefined {
  const meant = option && nearest(option.name, Object.keys(CELL_OPTIONS))
  source.diagnostics.push(meant === 'verify' ? mistake : { ...mistake, severity: 'warning' })
  return meant
}

/** Returns the options that can be used, and a flaw if the cell must not run without one of the others. */
export function usableOptions(source: Source, fence: Code, info: Info): { options: FenceOption[]; flaw?: Flaw } {
  let { options } = info
  let flaw: Flaw | undefined
  let mistakes = mistakesOf(source, (scratch) => checkNearMisses(scratch, fence, info.others))
  // One option may need another, so dropping one can leave the next with a mistake.
  do {
    for (const mistake of mistakes) {
      const option = optionAt(mistake, [...options, ...info.others])
      options = options.filter((each) => each !== option)
      if (GUARDS.includes(report(source, mistake, option) ?? '')) flaw ??= mistake
    }
    const left = options
    mistakes = left.length ? mistakesOf(source, (scratch) => readCell(scratch, fence, left)) : []
    mistakes = mistakes.filter((mistake) => optionAt(mistake, left))
  } while (mistakes.length)
  return { options, flaw }
}

/** Reports a block that looks meant to run or judge, but is only shown. */
export function checkShownBlock(source: Source, fence: Code): void {
  if (intendedLabel(fence.lang ?? '') === 'expect') {
    const severity = fence.lang?.toLowerCase() === 'expect' ? 'error' : 'warn'
    const reason = `A fence labelled "${fence.lang}" judges nothing.`
    source[severity](fence, 'fence-label', reason, 'Label it "expect", or add "norun".')
  }
  for (const mistake of mistakesOf(source, (scratch) =>
    checkShown(scratch, fence, 'Label it sh or zx, or add "norun".'),
  ))
    report(source, mistake, optionAt(mistake, optionsOf(source, fence)))
}
