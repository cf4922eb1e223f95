// A cell, its values and its result, as text for the terminal.
import { cleanOutput } from '../../../src/expect/output/text.ts'
import type { ShownLine, Verdict } from '../../../src/expect/output/verdict.ts'
import { type Cell, type Expectation, writtenCode } from '../../../src/plan/plan.ts'
import { preview } from '../../../src/plan/template.ts'
import { describeCaution } from '../../../src/report/plain.ts'
import { purposeOf } from '../../../src/report/purpose.ts'
import { printable } from '../../../src/report/printable.ts'
import { valuesNamedBy } from '../../../src/report/step-values.ts'
import { lookupFor } from '../../../src/run/state/lookup.ts'
import type { RunState, StepRun } from '../../../src/run/state/state.ts'
import { describeRules } from '../../../src/site/article/wording.ts'
import { readShownOutput } from '../../store/recording.ts'
import { indent, type Screen } from './screen.ts'

const [TAIL_LINES, TAIL_CHARACTERS] = [12, 4000]

export function listCell(screen: Screen, state: RunState, stepRun: StepRun, cell: Cell): string {
  const dim = (text: string): string => screen.style('dim', text)
  const filled = (template: string): string => printable(preview(template, lookupFor(state, stepRun)))
  const caption = [
    purposeOf({ cell }),
    cell.lang,
    cell.host && `on ${filled(cell.host)}`,
    cell.title && filled(cell.title),
  ]
    .filter(Boolean)
    .join(' · ')
  const expected = cell.expectations.flatMap((expectation) => [
    dim(`├ ${filled(headOf(expectation))}`),
    indent(expectation.mode === 'cel' ? printable(expectation.body) : filled(expectation.body), dim('│ ')),
  ])
  // The caption names the host already.
  const rules = `${filled(describeRules({ ...cell, host: undefined }))} ${printable(describeCaution(cell))}`.trim()
  return [
    dim(`┌ ${caption}`),
    indent(printable(writtenCode(cell)), dim('│ ')),
    ...expected,
    dim(`└ ${rules}`.trim()),
  ].join('\n')
}

function headOf({ mode, stream, rows, allowEmpty }: Expectation): string {
  const options = [
    mode !== 'lines' && mode,
    stream !== 'stdout' && `stream=${stream}`,
    rows !== undefined && `rows=${rows}`,
  ]
  return ['expect', ...options, allowEmpty && 'allow-empty'].filter(Boolean).join(' ')
}

/** It is empty where the step names no value. */
export function listValues(screen: Screen, state: RunState, stepRun: StepRun): string {
  return valuesNamedBy(state, stepRun)
    .map(([name, value]) => {
      const shown = value === null ? '(secret)' : value.replaceAll('\n', ', ') || '(empty)'
      return `   ${screen.style('dim', `${printable(name)} =`)} ${printable(shown)}`
    })
    .join('\n')
}

export function listVerdict(screen: Screen, { expected, seen }: Verdict): string {
  const show = ({ text, mark }: ShownLine): string => {
    if (mark === 'mismatch') return screen.style('red', `  ✘ ${printable(text)}`)
    return screen.style(mark === 'gap' ? 'dim' : 'none', `    ${printable(text)}`)
  }
  return ['  Expected:', ...expected.map(show), '  Seen:', ...(seen.length ? seen.map(show) : ['    (nothing)'])].join(
    '\n',
  )
}

/** The last lines that an attempt printed. It is empty where it printed nothing. */
export function listTail({ created }: RunState, attempt: number): string {
  const lines = cleanOutput(readShownOutput(created.run, attempt, TAIL_CHARACTERS))
    .trimEnd()
    .split('\n')
  const heading = lines.length > TAIL_LINES ? `The last ${TAIL_LINES} lines of its output` : 'Its output'
  return lines.join('') && `  ${heading}:\n${indent(printable(lines.slice(-TAIL_LINES).join('\n')), '    ')}`
}
