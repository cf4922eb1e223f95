import type { Code } from 'mdast'
import { readCell } from '../fences/cell.ts'
import type { Diagnostic } from '../source/diagnostic.ts'
import { checkClosed } from '../fences/fence.ts'
import { hasCommand } from '../fences/options.ts'
import type { Cell, Input } from '../../plan/plan.ts'
import { Source } from '../source/source.ts'
import { checkTypography } from '../fences/typography.ts'
import type { Info } from './info.ts'
import { fillPlaceholders } from './placeholders.ts'
import { type Line, readPrompts } from './prompts.ts'

declare module 'mdast' {
  interface CodeData {
    /** The lines of a plain Markdown cell as they were written, with their placeholders and sample output. */
    transcript?: Line[]
  }
}

type Flaw = Omit<Diagnostic, 'place' | 'severity'>

const SHORTCODE = /\{\{[<%].*[>%]\}\}/

/** Returns undefined for a fence that has no commands. */
export function readPlainCell(source: Source, fence: Code, info: Info, inputs: Input[]): Cell | undefined {
  const hasOwnLanguage = hasCommand(info.options)
  const isShell = info.lang === 'sh' && !hasOwnLanguage
  const transcript: Line[] = isShell ? readPrompts(fence.value) : [{ text: fence.value, isSample: false }]
  const commands = transcript.flatMap(({ text, isSample }, index) => (isSample ? [] : { text, index }))
  const value = commands.map(({ text }) => text).join('\n')
  if (!value.trim()) return undefined
  const cell = readCell(source, { ...fence, lang: hasOwnLanguage ? fence.lang : info.lang, value }, info.options)
  for (const flaw of flawsOf(source, fence, isShell ? value : undefined)) addFlaw(source, cell, flaw)
  const doubt = transcript.find((line) => line.doubt)?.doubt
  if (doubt) {
    const remedy = 'Give each command a fence of its own, with host= if it runs elsewhere.'
    addFlaw(source, cell, { rule: 'prompt', reason: doubt, remedy })
  }
  if (info.unread) {
    const reason = `"${info.unread}" is not read inside braces.`
    addFlaw(source, cell, { rule: 'fence-option', reason, remedy: 'Move it out.' })
  }
  if (hasOwnLanguage) return Object.assign(cell, { cwd: info.cwd })
  if (!isShell) return cell

  if (commands.length < transcript.length) cell.lines = commands.map(({ index }) => cell.place.line + 1 + index)
  checkTypography(source, cell, true)
  fence.data = { ...fence.data, transcript }
  return Object.assign(cell, { code: fillPlaceholders(value, inputs), allowsUnset: true, cwd: info.cwd })
}

/** A flaw keeps this one cell from running. The rest of the document can still be read and run. */
export function addFlaw(source: Source, cell: Cell, { rule, reason, remedy }: Flaw): void {
  source.warn(cell.place, rule, reason, remedy)
  cell.flaw ??= `${reason} ${remedy}`
}

function* flawsOf(source: Source, fence: Code, commands: string | undefined): Generator<Flaw> {
  const scratch = new Source(source.text, source.file)
  checkClosed(scratch, fence)
  yield* scratch.diagnostics
  if (commands === undefined) return
  if (!/^\s*[^\s#]/m.test(commands)) {
    const reason = 'This cell has only comments, so it would pass having done nothing.'
    yield { rule: 'empty-cell', reason, remedy: 'If "#" is a prompt here, write "$" instead. If not, add "norun".' }
  }
  if (SHORTCODE.test(commands)) {
    const reason = 'This cell holds a Hugo shortcode, which is never evaluated.'
    yield { rule: 'foreign', reason, remedy: 'Write its value, or a <placeholder>.' }
  }
}
