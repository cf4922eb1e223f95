import type { Code } from 'mdast'
import { parseDuration, parseExit, parseHost, resolveOptions } from '../../plan/cell-options.ts'
import { CELL_OPTIONS, checkOptions, optionsOf, type FenceOption } from './options.ts'
import type { Cell } from '../../plan/plan.ts'
import type { At, Source } from '../source/source.ts'
import { namesIn, ValueError } from '../../plan/template.ts'
import { checkVariable } from '../source/variables.ts'
import { codeWith } from './with.ts'

/** Options that would do nothing without another. */
const NEEDS: [option: string, needed: string, remedy: string][] = [
  ['within', 'verify', 'An action never repeats. Add "verify" if the cell changes nothing, or use timeout=.'],
  ['every', 'verify', 'An action never repeats. Add "verify" if the cell changes nothing.'],
  ['stable', 'verify', 'An action never repeats. Add "verify" if the cell changes nothing.'],
  ['every', 'within', 'Say how long to keep trying, such as within=2m.'],
  ['stable', 'within', 'Say how long to keep trying, such as within=2m.'],
  ['keep', 'capture', 'Name the baseline with capture=NAME.'],
  ['allow-empty', 'capture', 'Add capture=NAME, or move "allow-empty" to the "expect absent" fence.'],
]

const JUDGING = ['verify', 'within', 'every', 'stable', 'exit', 'capture', 'keep', 'allow-empty']

/** Checks the values of the options. A value with a `${NAME}` in it can only be checked when the cell runs. */
function checkValues(source: Source, cell: Cell, options: Map<string, FenceOption>): void {
  const passes = (at: At, check: () => unknown): boolean => {
    try {
      check()
      return true
    } catch (error) {
      if (!(error instanceof ValueError)) throw error
      source.error(at, 'option-value', error.message, 'Change the value.')
      return false
    }
  }
  const settled = ['within', 'every', 'stable', 'timeout', 'exit', 'host'].map((name) => {
    const { value, place = cell.place } = options.get(name) ?? {}
    if (value === undefined) return true
    if (namesIn(value).length > 0) return false
    return passes(place, () =>
      name === 'host' ? parseHost(value) : name === 'exit' ? parseExit(value) : parseDuration(name, value),
    )
  })
  if (settled.every(Boolean)) passes(cell.place, () => resolveOptions(cell, () => undefined))
}

export function readCell(source: Source, fence: Code, written = optionsOf(source, fence)): Cell {
  const options = checkOptions(source, written, CELL_OPTIONS)
  const valueOf = (name: string): string | undefined => options.get(name)?.value
  const [command, place] = [valueOf('with'), source.place(fence)]
  const cell: Cell = {
    kind: 'cell',
    lang: fence.lang === 'zx' && command === undefined ? 'zx' : 'sh',
    ...(command === undefined ? { code: fence.value } : codeWith(source, command, fence)),
    verify: options.has('verify') || options.has('evidence'),
    evidence: options.has('evidence') || undefined,
    within: valueOf('within'),
    every: valueOf('every'),
    stable: valueOf('stable'),
    timeout: valueOf('timeout'),
    exit: valueOf('exit'),
    capture: valueOf('capture'),
    allowEmpty: options.has('allow-empty'),
    keep: options.has('keep'),
    tty: options.has('tty'),
    host: valueOf('host'),
    title: valueOf('title'),
    expectations: [],
    place,
  }
  for (const { name, value = '', place } of options.values()) {
    if (name === 'host' && cell.lang !== 'sh') {
      const remedy = 'Make it a shell cell, or call ssh in it.'
      source.error(place, 'fence-option', 'Only a shell cell can have "host".', remedy)
    }
    if (cell.evidence && JUDGING.includes(name)) {
      const remedy = 'Remove it, or make the cell a check with "verify" in the place of "evidence".'
      source.error(
        place,
        'fence-option',
        `Evidence is never judged and passes on nothing, so it takes no "${name}".`,
        remedy,
      )
      continue
    }
    if (name === 'capture') checkVariable(source, place, value)
    const [, needed, remedy = ''] = NEEDS.find(([option, other]) => option === name && !options.has(other)) ?? []
    if (needed) source.error(place, 'fence-option', `"${name}" needs "${needed}" on the same fence.`, remedy)
  }
  checkValues(source, cell, options)
  if (fence.value.trim() === '') {
    source.error(fence, 'empty-cell', 'Expected commands, but the cell is empty.', 'Write them, or remove the fence.')
  }
  return cell
}
