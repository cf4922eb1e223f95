import type { Code } from 'mdast'
import { prepare } from '../../expect/judge.ts'
import { TRAITS } from '../../expect/traits.ts'
import { checkCelBlock } from './cel.ts'
import { checkOptions, optionsOf } from './options.ts'
import type { Expectation, ExpectMode } from '../../plan/plan.ts'
import type { Source } from '../source/source.ts'
import { suggest } from '../../plan/suggest.ts'
import { namesIn, ValueError } from '../../plan/template.ts'
import { checkTemplate } from '../source/variables.ts'

/** The default mode has no word of its own. */
const MODES = (Object.keys(TRAITS) as ExpectMode[]).filter((mode) => mode !== 'lines')
const STREAMS: Expectation['stream'][] = ['stdout', 'stderr', 'both']
const OPTIONS = {
  ...Object.fromEntries(MODES.map((mode) => [mode, undefined])),
  stream: 'stderr',
  rows: '3',
  'allow-empty': undefined,
  tty: undefined,
}

/** This stands for every value while a block is tried out, since it is a number, a version, JSON and a word at once. */
const TRIAL_VALUE = '1'
const REMEDIES: Partial<Record<ExpectMode, string>> = {
  regex: 'Put a backslash before a sign that is meant as plain text, such as "\\(".',
  json: 'Write strict JSON: keys in double quotes, no comments, no comma at the end.',
  semver: 'Write a range such as ">=1.2.3", "1.2.x" or ">=1.2 <2".',
  table: 'Write lines such as "STATUS: Ready", "VERSION: semver >=1.2.3", "USE%: number < 80" or "ERRORS:".',
  number: 'Write one comparison on each line, with <, <=, ==, !=, >= or >.',
}

function tryOut(source: Source, expectation: Expectation): void {
  const { mode, body, place } = expectation
  try {
    prepare({ ...expectation, rows: undefined }, () => TRIAL_VALUE)
  } catch (error) {
    if (!(error instanceof ValueError)) throw error
    // Real values may complete the JSON or the range in a way that the trial value does not.
    const isCertain = mode === 'regex' || namesIn(body).length === 0
    source[isCertain ? 'error' : 'warn'](place, 'expect-block', error.message, REMEDIES[mode] ?? 'Correct the block.')
  }
}

function checkBody(source: Source, expectation: Expectation): void {
  const { mode, body, place } = expectation
  if (mode !== 'exact' && body.trim() === '') {
    const remedy = 'Write what the output must hold. To expect no output, use "expect exact".'
    source.error(place, 'empty-expect', 'Expected something to check, but the block is empty.', remedy)
    return
  }
  if (mode === 'json' || mode === 'semver') tryOut(source, expectation)
  body.split('\n').forEach((line, index) => {
    if (line.trim() === '') return
    const at = { ...place, line: place.line + 1 + index }
    if (['regex', 'table', 'number'].includes(mode)) tryOut(source, { ...expectation, body: line, place: at })
    checkTemplate(source, at, line)
    const [, name] = /\$([A-Z_][A-Z\d_]+)\b/.exec(line) ?? []
    if (name) source.warn(at, 'template', `"$${name}" is plain text here.`, `Write \${${name}} for its value.`)
    if (mode === 'absent' && line.includes('...')) {
      source.warn(at, 'expect-block', '"..." is plain text in "expect absent".', 'Forbid the shortest telling phrase.')
    }
  })
}

export function readExpectation(source: Source, fence: Code): Expectation {
  const options = checkOptions(source, optionsOf(source, fence), OPTIONS)
  const refuse = (name: string, reason: string, remedy: string): void =>
    source.error(options.get(name)?.place ?? fence, 'fence-option', reason, remedy)
  const [mode = 'lines', second] = MODES.filter((name) => options.has(name))
  if (second) refuse(second, `Expected one mode, but found "${mode}" and "${second}".`, 'Give each a fence of its own.')

  const streamName = options.get('stream')?.value ?? (mode === 'absent' ? 'both' : 'stdout')
  const stream = STREAMS.find((name) => name === streamName)
  if (!stream) refuse('stream', `"${streamName}" is not a stream.`, suggest(streamName, STREAMS))

  const rows = options.get('rows')?.value
  if (rows !== undefined && mode !== 'table') {
    refuse('rows', '"rows" belongs to "expect table" alone.', 'Add "table", or remove "rows".')
  } else if (rows !== undefined && namesIn(rows).length === 0 && !/^\d+$/.test(rows)) {
    refuse('rows', `Expected a whole number for rows=, but found "${rows}".`, 'Write it as rows=3.')
  }
  const allowEmpty = options.has('allow-empty')
  if (allowEmpty && mode !== 'absent' && mode !== 'cel') {
    refuse('allow-empty', '"allow-empty" belongs to "expect absent" and "expect cel" alone.', 'Remove it.')
  }

  const place = source.place(fence)
  const expectation: Expectation = { mode, body: fence.value, stream: stream ?? 'stdout', rows, allowEmpty, place }
  if (mode === 'cel') expectation.names = checkCelBlock(source, place, fence.value)
  else checkBody(source, expectation)
  return expectation
}
