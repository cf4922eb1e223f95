/** The plan in plain words, for a reader who has nothing but the page. */
import {
  type Cell,
  type Expectation,
  type ExpectMode,
  type Input,
  isHidden,
  type Requirement,
} from '../../plan/plan.ts'
import { inWords } from '../../plan/template.ts'

const MODES: Record<ExpectMode, string> = {
  lines: 'has these lines, in this order',
  exact: 'is exactly this',
  absent: 'has none of these',
  regex: 'matches each of these patterns',
  json: 'is JSON that contains this',
  semver: 'has a version in this range on every line',
  table: 'is a table in which every row has these values',
  number: 'is one number, within these bounds',
  cel: 'makes each of these true',
}

const STREAMS = { stdout: 'The output', stderr: 'The error output', both: 'The output, errors included,' }

const TYPES: Record<Input['type'], string> = {
  string: '',
  number: 'A number.',
  boolean: 'True or false.',
  choice: '',
  semver: 'A version.',
  ip: 'An IP address.',
  path: 'A path.',
  list: 'A list, one item a line.',
}

/** Joins the sentences that apply into one paragraph. */
export function sentences(...candidates: (string | false | undefined)[]): string {
  return candidates.filter(Boolean).join(' ')
}

export function describeExpectation({ mode, stream, rows, body, allowEmpty }: Expectation): string {
  if (mode === 'exact' && body === '') return `${STREAMS[stream]} is empty.`
  const count = rows === undefined ? '' : ` It has ${rows} rows.`
  const wildcard = ['lines', 'table'].includes(mode) && body.includes('...') ? ' “...” stands for any text.' : ''
  const lists = mode === 'cel' && allowEmpty ? ' A list may be empty.' : ''
  return `${STREAMS[stream]} ${MODES[mode]}.${count}${wildcard}${lists}`
}

export function describeRules({
  within,
  every,
  stable,
  timeout,
  exit,
  capture,
  keep,
  host,
  allowEmpty,
  tty,
  evidence,
}: Cell): string {
  return sentences(
    host && 'It runs on that host, over SSH.',
    evidence && 'It only looks. Go on however it ends.',
    within && `Repeat it every ${every ?? '2s'} until it passes, for at most ${within}.`,
    stable && `It must keep passing for ${stable}.`,
    timeout && `Stop it after ${timeout}.`,
    exit && (exit === 'any' ? 'Any exit code passes.' : `It must exit with ${exit.split(',').join(' or ')}.`),
    capture && `Its output is kept as ${capture}${keep ? ', a baseline that is taken only once' : ''}.`,
    capture && allowEmpty && 'It may be empty.',
    tty && 'Its output and its errors are read as one, from a terminal.',
  )
}

/** Ends the author's description with a full stop, so that other sentences can follow it. */
export function describePurpose({ description = '' }: Input): string {
  return description.trim().replace(/[^.!?:]$/, '$&.')
}

/** What a value has to look like. */
export function describeFormat({ type, pattern, optional, secret, from, optionsFrom }: Input): string {
  return sentences(
    TYPES[type],
    pattern && `It must match ${pattern}.`,
    optional && 'Optional.',
    secret && 'A secret, which is never shown or stored.',
    from && `If none is given, the value is what \`${from}\` prints.`,
    optionsFrom && `The choices are what \`${optionsFrom}\` prints.`,
  )
}

export function describeInput(input: Input): string {
  return sentences(
    input.options && `One of: ${input.options.join(', ')}.`,
    describeFormat(input),
    input.default && !input.secret && `Default: ${input.default.split('\n').join(', ')}.`,
    input.askLater && `Asked for when a step needs it${input.inPage ? ' and it is not set' : ''}.`,
  )
}

/** Whether the author has chosen a value that may be shown. An optional input without one still needs a thought. */
export function hasDefault(input: Input): boolean {
  return input.default !== undefined && !input.askLater && !isHidden(input)
}

export function describeDefaults(values: [name: string, value: string][]): string {
  const listed = values.map(([name, value]) => `${name}=${value.trim().replaceAll('\n', ' ') || '(empty)'}`)
  return `Inputs that have defaults: ${listed.join(', ')}`
}

/** A program that an input names is given by that input's options, or else its default. */
export function describeRequirement({ program, range }: Requirement, inputs: Input[]): string {
  return inWords(range === '*' ? program : `${program} ${range}`, (name) => {
    const input = inputs.find((each) => each.name === name && !each.secret)
    return input?.options?.join(' or ') ?? input?.default
  })
}

export function describeSteps(first: number, last: number): string {
  return first === last ? `step ${first}` : `steps ${first} to ${last}`
}
