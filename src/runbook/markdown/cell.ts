import type { Code } from 'mdast'
import { readCell } from '../fences/cell.ts'
import type { Diagnostic } from '../source/diagnostic.ts'
import { checkClosed } from '../fences/fence.ts'
import type { Cell, Input } from '../../plan/plan.ts'
import { Source } from '../source/source.ts'
import { checkTypography } from '../fences/typography.ts'
import type { Info } from './info.ts'
import { fillPlaceholders } from './placeholders.ts'
import { type Line, readPrompts } from './prompts.ts'

declare module 'mdast' {
  interface CodeData {
    /** A plain cell as the reader knows it: with its placeholders and its sample output. */
    transcript?: Line[]
  }
}

const SHORTCODE = /\{\{[<%].*[>%]\}\}/

/** Gives nothing for a fence with nothing in it. */
export function readPlainCell(source: Source, fence: Code, info: Info, inputs: Input[]): Cell | undefined {
  const isShell = info.lang === 'sh'
  const transcript: Line[] = isShell ? readPrompts(fence.value) : [{ text: fence.value, isSample: false }]
  const commands = transcript.flatMap(({ text, isSample }, index) => (isSample ? [] : { text, index }))
  const value = commands.map(({ text }) => text).join('\n')
  if (!value.trim()) return undefined
  const cell = readCell(source, { ...fence, lang: info.lang, value }, info.options)
  for (const flaw of flawsOf(source, fence, isShell ? value : undefined)) addFlaw(source, cell, flaw)
  const doubt = transcript.find((line) => line.doubt)?.doubt
  if (doubt)
    addFlaw(source, cell, {
      rule: 'prompt',
      reason: doubt,
      remedy: 'Give each command a fence of its own, with host= if it runs elsewhere.',
    })
  if (info.unread)
    addFlaw(source, cell, {
      rule: 'fence-option',
      reason: `"${info.unread}" is not read inside braces.`,
      remedy: 'Move it out.',
    })
  if (!isShell) return cell

  if (commands.length < transcript.length) cell.lines = commands.map(({ index }) => cell.place.line + 1 + index)
  checkTypography(source, cell, true)
  fence.data = { ...fence.data, transcript }
  return Object.assign(cell, { code: fillPlaceholders(value, inputs), allowsUnset: true, cwd: info.cwd })
}

type Flaw = Omit<Diagnostic, 'place' | 'severity'>

/** It stops this cell, and leaves the rest of the document to be read and run. */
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
