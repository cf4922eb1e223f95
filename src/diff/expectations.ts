// Says whether all output that passes a cell's new `expect` blocks would have passed the old ones too.
import subset from 'semver/ranges/subset.js'
import { readExpression, entriesOf } from '../expect/cel/read.ts'
import { childrenOf, textOf } from '../expect/cel/syntax.ts'
import { prepare } from '../expect/judge.ts'
import { alternativesOf } from '../expect/modes/absent.ts'
import { fillJson } from '../expect/modes/json.ts'
import { isBound, numberIn, readBound } from '../expect/output/numbers.ts'
import { collapse, isBlank } from '../expect/output/text.ts'
import { parseRange } from '../expect/output/versions.ts'
import { differingKeys } from '../plan/evidence.ts'
import type { Expectation, ExpectMode } from '../plan/plan.ts'
import { fill, type Lookup } from '../plan/template.ts'
import { type Change, harmless, ifCertain, quoted, weaker } from './change.ts'
import { compareFields, type Rules, unreported } from './fields.ts'
import { pairUp } from './pairing.ts'

/** A block is a list of demands, all of which have to hold. */
interface Reading {
  /** What one demand is called. */
  noun: string
  demandsOf(body: string): string[]
  /** Whether output that meets the demand `given` is sure to meet `wanted`, where the two are not the same text. */
  implies?(given: string, wanted: string): boolean
}

/** Gives each variable a value that nothing else is equal to, and that is a word and a JSON number at once. */
const standIn: Lookup = (name) => `7${[...name].map((letter) => letter.charCodeAt(0) + 500).join('')}7000000000000007`
const unknown: Lookup = () => undefined

const linesIn = (body: string): string[] => body.split('\n').filter((line) => !isBlank(line))
const tidyLinesIn = (body: string): string[] => linesIn(body).map((line) => collapse(line.trim()))

function passes(mode: ExpectMode, body: string, output: string): boolean {
  const block = { mode, body, stream: 'stdout', allowEmpty: false, place: { file: '', line: 1, column: 1 } } as const
  return prepare(block, standIn)(output, 0).ok
}

/** A wildcard stands for text that only another wildcard matches. */
function impliesLine(given: string, wanted: string): boolean {
  return passes('lines', wanted, fill(given, standIn).replaceAll('...', '\uFFFC'))
}

function impliesBound(given: string, wanted: string): boolean {
  const [inner, outer] = [readBound(given, unknown), readBound(wanted, unknown)]
  const [[sign = '', limit = ''], [outerSign = '', outerLimit = '']] = [inner.text.split(' '), outer.text.split(' ')]
  const number = numberIn(limit) ?? ''
  if (sign === '==') return outer.holdsFor(number)
  if (sign[0] !== outerSign[0] || sign === '!=') return false
  return outer.holdsFor(number) || (sign.length === 1 && number === numberIn(outerLimit))
}

/** Pre-releases and vendors' builds follow rules of our own, which the library does not know. @throws ValueError */
export function impliesRange(given: string, wanted: string): boolean {
  const [inner, outer] = [parseRange(given), parseRange(wanted)]
  return !/[-+]/.test(inner + outer) && subset(inner, outer)
}

function impliesColumn(given: string, wanted: string): boolean {
  const [inner, outer] = [given, wanted].map((line) => /^([^:]+): (number|semver) (.+)/.exec(line)?.slice(1))
  const [[column, kind, rule = ''], [outerColumn, outerKind, outerRule = '']] = [inner ?? [], outer ?? []]
  if (!column || column !== outerColumn || kind !== outerKind) return false
  return kind === 'semver' ? impliesRange(rule, outerRule) : isBound(rule) && impliesBound(rule, outerRule)
}

/** `a && b` demands as much as `a` and `b` on two lines. */
function expressionsIn(body: string): string[] {
  const split = (node: Parameters<typeof textOf>[0]): string[] =>
    node.op === '&&' ? childrenOf(node).flatMap(split) : [textOf(node)]
  return entriesOf(body).flatMap(({ text }) => split(readExpression(text, true).tree))
}

const READINGS: Record<ExpectMode, Reading> = {
  lines: { noun: 'expected line', demandsOf: tidyLinesIn, implies: impliesLine },
  exact: { noun: 'exact output', demandsOf: (body) => [body.replace(/\n+$/, '')] },
  absent: {
    noun: 'forbidden text',
    // A value may hold a bar or stand beside one, so a line that has a value is never split.
    demandsOf: (body) => tidyLinesIn(body).flatMap((line) => (line.includes('${') ? line : alternativesOf(line))),
    implies: (given, wanted) => !`${given}${wanted}`.includes('${') && wanted.includes(given),
  },
  regex: { noun: 'expected pattern', demandsOf: linesIn },
  json: {
    noun: 'expected JSON',
    demandsOf: (body) => [body],
    implies: (given, wanted) => passes('json', wanted, fillJson(given, standIn)),
  },
  semver: { noun: 'expected version', demandsOf: tidyLinesIn, implies: impliesRange },
  table: { noun: 'expected column', demandsOf: tidyLinesIn, implies: impliesColumn },
  number: { noun: 'expected bound', demandsOf: tidyLinesIn, implies: impliesBound },
  cel: { noun: 'CEL expression', demandsOf: expressionsIn },
}

const RULES: Rules<Expectation> = {
  body: unreported,
  names: unreported,
  allowEmpty: (_, now) => !now.allowEmpty,
  // Text that may be in neither stream is not in one of them, but either stream could break the silence.
  stream: (old, now) => old.mode === 'absent' && old.allowEmpty && now.stream === 'both',
  // With no `rows`, a table has to have at least one.
  rows: (old, now) => old.rows === undefined && Number(now.rows) > 0,
}

function compareOptions(old: Expectation, now: Expectation): Change[] {
  return compareFields(old, now, `the ${blockName(old)}`, RULES)
}

function blockName({ mode }: Expectation): string {
  return `"${mode === 'lines' ? 'expect' : `expect ${mode}`}" block`
}

function implies(mode: ExpectMode, given: string, wanted: string): boolean {
  return given === wanted || ifCertain(() => READINGS[mode].implies?.(given, wanted) ?? false)
}

/** The demands of this block that none of those blocks makes. */
function unmet({ mode, body }: Expectation, blocks: Expectation[]): string[] {
  const { demandsOf } = READINGS[mode]
  const made = blocks.flatMap((block) => (block.mode === mode ? demandsOf(block.body) : []))
  const same = new Set(made)
  return demandsOf(body).filter((wanted) => !same.has(wanted) && !made.some((given) => implies(mode, given, wanted)))
}

/** Expected lines have to come in their order, and each takes a line of the output for itself. */
function keepsOrder(old: Expectation, now: Expectation): boolean {
  const wanted = tidyLinesIn(old.body)
  let found = 0
  for (const given of tidyLinesIn(now.body))
    if (found < wanted.length && implies('lines', given, wanted[found] ?? '')) found++
  return now.mode === 'lines' && found === wanted.length
}

/** The whole output is known under an `exact` block, so it can simply be judged. */
function followsFromExact(old: Expectation, { mode, stream, body }: Expectation): boolean {
  const isJudgedAlike = ['lines', 'json'].includes(old.mode) && mode === 'exact' && stream === old.stream
  return isJudgedAlike && !body.includes('${') && ifCertain(() => passes(old.mode, old.body, body))
}

function lossesOf(old: Expectation, all: Expectation[], successor: Expectation | undefined): Change[] {
  if (all.some((block) => followsFromExact(old, block))) return []
  const { noun } = READINGS[old.mode]
  const asStrict = all.filter((block) => !compareOptions(old, block).some(({ weakens }) => weakens))
  // A successor's looser options are reported by themselves.
  const blocks = successor ? [successor, ...asStrict] : asStrict
  const lost = unmet(old, blocks).map((demand) => weaker(`The ${noun} ${quoted(demand)} is no longer demanded.`))
  if (lost.length || old.mode !== 'lines' || blocks.some((block) => keepsOrder(old, block))) return lost
  return [weaker(`The expected lines ${quoted(old.body)} are no longer demanded in that order and number.`)]
}

export function compareExpectations(old: Expectation[], now: Expectation[]): Change[] {
  if (old.length === now.length && old.every((block, at) => !differingKeys(block, now[at] ?? block).length)) return []
  const { pairs } = pairUp(
    old,
    now,
    ({ mode, body, stream }) => `${mode} ${stream} ${body}`,
    ({ mode, stream }) => `${mode} ${stream}`,
    ({ mode }) => mode,
  )
  const kept = old.flatMap((block) => {
    const next = pairs.get(block)
    const changes = [...(next ? compareOptions(block, next) : []), ...lossesOf(block, now, next)]
    return changes.map((change) => ({ ...change, place: next?.place }))
  })
  const gained = now.flatMap((block) =>
    unmet(block, old).map((demand) => ({
      ...harmless(`The ${READINGS[block.mode].noun} ${quoted(demand)} is new.`),
      place: block.place,
    })),
  )
  return [...kept, ...gained]
}
