import type { Code } from 'mdast'
import type { Cell, Input } from '../../plan/plan.ts'
import { readCell } from '../fences/cell.ts'
import { checkClosed } from '../fences/fence.ts'
import { hasCommand } from '../fences/options.ts'
import { checkTypography } from '../fences/typography.ts'
import { Source } from '../source/source.ts'
import { piecesOf } from '../syntax/shell-lines.ts'
import type { Commands } from './block.ts'
import type { Info } from './info.ts'
import { type Flaw, usableOptions } from './options.ts'
import { fillPlaceholders } from './placeholders.ts'
import type { Line } from './prompts.ts'

declare module 'mdast' {
  interface CodeData {
    /** The lines of a plain Markdown cell as they were written, with their placeholders and sample output. */
    transcript?: Line[]
  }
}

export interface PlainBlock extends Commands {
  fence: Code
  info: Info
  /** The file's line on which the block's text starts. */
  firstLine: number
  doubtIsIn?: Cell['doubtIsIn']
  /** The host that an earlier block has logged in to. */
  loginHost?: string
}

const SHORTCODE = /\{\{[<%].*[>%]\}\}/
/** Matches `{{ version }}`, but not the `{{.Name}}` or `{{end}}` of a Go template. */
const SITE_VARIABLE = /\{\{ ?(?!end\b|else\b)[a-z][\w.-]* ?\}\}/i

export function readPlainCell(source: Source, block: PlainBlock, inputs: Input[]): Cell {
  const { fence, info, transcript, doubt, doubtIsIn, interpreter, firstLine } = block
  const hasOwnLanguage = hasCommand(info.options)
  const isShell = info.lang !== 'zx' && !hasOwnLanguage
  const commands = transcript.flatMap(({ text, isSample }, index) => (isSample ? [] : { text, index }))
  const value = commands.map(({ text }) => text).join('\n')
  const read = { ...fence, lang: hasOwnLanguage ? fence.lang : info.lang, value }
  const { options, flaw } = usableOptions(source, read, info)
  const cell = readCell(source, read, options)
  if (interpreter) {
    const remedy = 'To run it with a program that reads it from stdin, add with="PROGRAM". Otherwise add "norun".'
    addFlaw(source, cell, {
      rule: 'foreign',
      reason: `This cell is for ${interpreter}, and is not given to bash.`,
      remedy,
    })
  }
  for (const each of flawsOf(source, block, isShell ? value : undefined)) addFlaw(source, cell, each)
  if (flaw) cell.flaw ??= `${flaw.reason} ${flaw.remedy}`
  Object.assign(cell, { doubt, doubtIsIn: doubt ? doubtIsIn : undefined })
  if (hasOwnLanguage) return Object.assign(cell, { cwd: info.cwd })
  if (!isShell) return cell

  if (commands.length < transcript.length || firstLine !== cell.place.line + 1)
    cell.lines = commands.map(({ index }) => firstLine + index)
  checkTypography(source, cell, true)
  fence.data = { ...fence.data, transcript }
  const code = interpreter ? value : fillPlaceholders(value, inputs)
  if (code !== value) cell.written = value
  const named = transcript.find(({ host }) => host)?.host ?? block.loginHost
  const promptHost = cell.host === undefined && !info.isMeant ? named : undefined
  return Object.assign(cell, { code, allowsUnset: true, cwd: info.cwd, promptHost })
}

/** A flaw keeps this one cell from running. The rest of the document can still be read and run. */
export function addFlaw(source: Source, cell: Cell, { rule, reason, remedy }: Flaw): void {
  source.warn(cell.place, rule, reason, remedy)
  cell.flaw ??= `${reason} ${remedy}`
}

function* flawsOf(source: Source, block: PlainBlock, commands: string | undefined): Generator<Flaw> {
  const { fence, info, transcript } = block
  const scratch = new Source(source.text, source.file)
  checkClosed(scratch, fence)
  yield* scratch.diagnostics
  const reason = transcript.find(({ flaw }) => flaw)?.flaw
  if (reason)
    yield { rule: 'prompt', reason, remedy: 'Give each command a fence of its own, with host= if it runs elsewhere.' }
  if (info.unread)
    yield { rule: 'fence-option', reason: `"${info.unread}" is not read inside braces.`, remedy: 'Move it out.' }
  if (commands === undefined) return
  if (!/^\s*[^\s#]/m.test(commands)) {
    const reason = 'This cell has only comments, so it would pass having done nothing.'
    yield { rule: 'empty-cell', reason, remedy: 'If "#" is a prompt here, write "$" instead. If not, add "norun".' }
  }
  const bare = commands.includes('{{')
    ? piecesOf(commands)
        .flat()
        .filter(({ quoting }) => quoting === 'bare')
    : []
  const variable = bare.map(({ text }) => SITE_VARIABLE.exec(text)?.[0]).find(Boolean)
  if (variable ?? SHORTCODE.test(commands)) {
    const reason = `This cell holds ${variable ? `the site’s variable ${variable}` : 'a Hugo shortcode'}, which is never evaluated.`
    yield { rule: 'foreign', reason, remedy: 'Write its value, or a <placeholder>.' }
  }
}
