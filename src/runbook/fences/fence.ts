import type { Code } from 'mdast'
import { CELL_OPTIONS, checkOptions, hasCommand, optionsOf } from './options.ts'
import type { Source } from '../source/source.ts'
import { nearest } from '../../plan/suggest.ts'
import { DISTINCT_COMPONENTS } from '../syntax/tree.ts'

const CELL_LABELS = ['sh', 'bash', 'shell', 'zx']
const OTHER_SHELLS =
  'zsh ksh csh tcsh ash dash fish console terminal shell-session shellsession sh-session shellscript'.split(' ')
const OPTION_NAMES = Object.keys(CELL_OPTIONS)
/** Options that mean something on a fence that is only shown. */
const SHOWN_OPTIONS = ['title', 'norun']
/** Labels of fences that may well show an example of a component. */
const MARKUP_LABELS = ['md', 'mdx', 'markdown', 'jsx', 'tsx', 'html', 'xml']
export const COMPONENT_LINE = new RegExp(`^\\s*</?(${DISTINCT_COMPONENTS.join('|')})(\\s|>|$)`)
const SHORTEST_FENCE = 3

type FenceKind = 'cell' | 'expect' | 'norun' | 'shown'

export function kindOf(source: Source, fence: Code): FenceKind {
  const options = optionsOf(source, fence)
  if (options.some(({ name, value }) => name === 'norun' && value === undefined)) return 'norun'
  if (hasCommand(options)) return 'cell'
  if (fence.lang === 'expect') return 'expect'
  return CELL_LABELS.includes(fence.lang ?? '') ? 'cell' : 'shown'
}

/** The label that the author probably meant, where the one written looks meant to run or judge. */
export function intendedLabel(label: string): string | undefined {
  const [word = ''] = /[a-z][a-z\d]*/.exec(label.toLowerCase()) ?? []
  if (word.startsWith('expect') || nearest(word, ['expect'])) return 'expect'
  // The labels `zx` and `sh` are so short that only a dropped or swapped letter counts as a misspelling.
  if (['zx', 'xz', 'z', 'x'].includes(word)) return 'zx'
  if (['sh', 'hs', 's', 'h'].includes(word)) return 'sh'
  if (word === 'with') return label.includes('=') ? `text ${label}` : undefined
  if (OPTION_NAMES.includes(word) && !SHOWN_OPTIONS.includes(word)) return `sh ${label}`
  const isShell = OTHER_SHELLS.includes(word) || nearest(word, ['bash', 'shell'])
  return isShell ? 'sh' : undefined
}

export function checkNearMisses(source: Source, fence: Code, options = optionsOf(source, fence)): void {
  for (const { name, value, place } of options) {
    // A name with braces or quotes in it is another tool's option, however close its spelling is to one of Stepgate's.
    const likely = /^[\w-]+$/.test(name) && !OPTION_NAMES.includes(name) && nearest(name, OPTION_NAMES)
    // A bare word is a caption, and `width=` is another tool's.
    if (likely === 'with' && (value === undefined || name === 'width')) continue
    if (likely) source.error(place, 'fence-option', `"${name}" is not an option here.`, `Did you mean "${likely}"?`)
  }
}

/** A fence that will not run must not carry the options of one that does. */
export function checkShown(source: Source, fence: Code, remedy: string): void {
  const options = optionsOf(source, fence)
  if (CELL_LABELS.includes(fence.lang ?? '')) checkOptions(source, options, CELL_OPTIONS)
  else checkNearMisses(source, fence)
  const option = options.find(({ name, value }) =>
    name === 'with' ? value !== undefined : OPTION_NAMES.includes(name) && !SHOWN_OPTIONS.includes(name),
  )
  if (!option) return
  source.error(option.place, 'idle-option', `This fence has "${option.name}", but would only be shown.`, remedy)
}

/** Reports a fence that is left open, since it takes in the steps and checks after it as its own text. */
export function checkClosed(source: Source, fence: Code): void {
  const written = source.written(fence)
  const [marker] = /^(`{3,}|~{3,})/.exec(written.trimStart()) ?? []
  if (marker === undefined) return
  const showsMarkup = marker.length > SHORTEST_FENCE || MARKUP_LABELS.includes(fence.lang ?? '')
  const lines = fence.value.split('\n')
  const index = lines.findIndex(
    (line) => line.trimStart().startsWith(marker) || (!showsMarkup && COMPONENT_LINE.test(line)),
  )
  const lastLine = written.slice(written.lastIndexOf('\n') + 1).replace(/^[\s>]*/, '')
  if (index === -1 && written.includes('\n') && lastLine.startsWith(marker)) return
  const line = source.place(fence).line + 1 + index
  const found = index === -1 ? 'found none' : `it takes in "${lines[index]?.trim()}" on line ${line}`
  const remedy = `Close it with ${marker}. If it is meant to hold that text, open and close it with a longer fence.`
  source.error(fence, 'unclosed-fence', `Expected a line that closes this fence, but ${found}.`, remedy)
}
