import type { Code } from 'mdast'
import type { SourcePosition } from '../../plan/plan.ts'
import type { Source } from '../source/source.ts'
import { suggest } from '../../plan/suggest.ts'
import { checkTemplate } from '../source/variables.ts'

export interface FenceOption {
  name: string
  value?: string
  place: SourcePosition
  /** Whether the value opens a quote that is not closed. */
  broken: boolean
}

/** Each option's name, and for one that takes a value, an example. */
type OptionTable = Readonly<Record<string, string | undefined>>

export const CELL_OPTIONS: OptionTable = {
  verify: undefined,
  evidence: undefined,
  within: '2m',
  every: '5s',
  stable: '10s',
  timeout: '10m',
  exit: '0,2',
  capture: 'NAME',
  'allow-empty': undefined,
  keep: undefined,
  tty: undefined,
  host: 'NAME',
  with: '"python3 -"',
  norun: undefined,
  title: '"A caption"',
}

const OPTION = /(?=\S)([^\s=]*)(?:=(?:"([^"]*)"(?=\s|$)|'([^']*)'(?=\s|$)|(\S*)))?/g

/** The words after a fence's label. */
export function optionsOf(source: Source, fence: Code): FenceOption[] {
  const start = source.place(fence)
  const meta = fence.meta ?? ''
  const [opening = ''] = source.written(fence).split('\n', 1)
  const column = start.column + Math.max(0, opening.lastIndexOf(meta))
  // Markdown reads backslashes and entities in a fence's first line, but a command has to reach bash as it was written.
  const command = [...opening.matchAll(OPTION)].find(([, name]) => name === 'with')
  return [...meta.matchAll(OPTION)].map(({ 1: name = '', 2: double, 3: single, 4: bare, index }) => ({
    name,
    value: name === 'with' && command ? (command[2] ?? command[3] ?? command[4]) : (double ?? single ?? bare),
    place: { ...start, column: column + index },
    broken: /^["']/.test(bare ?? ''),
  }))
}

/** Reports every option that is unknown, repeated or of the wrong form, and returns the others. */
export function checkOptions(source: Source, options: FenceOption[], table: OptionTable): Map<string, FenceOption> {
  const sound = new Map<string, FenceOption>()
  for (const option of options) {
    const { name, value, place } = option
    const refuse = (reason: string, remedy: string): void => source.error(place, 'fence-option', reason, remedy)
    const example = table[name]
    if (!Object.hasOwn(table, name)) refuse(`"${name}" is not an option here.`, suggest(name, Object.keys(table)))
    else if (sound.has(name)) refuse(`"${name}" is given twice.`, 'Remove one.')
    else if (example === undefined && value !== undefined) {
      refuse(`"${name}" takes no value, but has "${value}".`, `Write "${name}" alone, or remove it.`)
    } else if (example !== undefined && (!(name === 'with' ? value?.trim() : value) || option.broken)) {
      const found = option.broken ? 'a quote that is not closed' : 'none'
      refuse(`Expected a value for "${name}", but found ${found}.`, `Write it as ${name}=${example}.`)
    } else {
      if (name !== 'with') checkTemplate(source, place, value ?? '')
      sound.set(name, option)
    }
  }
  return sound
}

/** Whether a fence is a cell whatever its label, since it names the command that reads it. */
export function hasCommand(options: FenceOption[]): boolean {
  return options.some(({ name, value }) => name === 'with' && value !== undefined)
}
