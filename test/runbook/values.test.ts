import { expect, test } from 'vitest'
import { formatDuration, resolveOptions } from '../../src/plan/cell-options.ts'
import { describeCondition, evaluate } from '../../src/plan/condition.ts'
import { decodeText } from '../../src/runbook/source/decode.ts'
import { itemsOf } from '../../src/plan/items.ts'
import { namesUsedBy } from '../../src/plan/names.ts'
import { ValueError } from '../../src/plan/template.ts'
import { cellOf, fence, parse, stepsIn, stepWith, tag } from './write.ts'

const lookup = (name: string) => ({ YES: 'true', NO: 'false', NONE: '', SITE: 'east', WAIT: '1.5m' })[name]
const condition = (text: string) => stepsIn(stepWith(`when="${text}"`))[0]!.when!

test('text is decoded from UTF-8 and from UTF-16 of either byte order', () => {
  const text = '\uFEFFzoë\r\nb\rc\n'
  const files = [Buffer.from(text), Buffer.from(text, 'utf16le'), Buffer.from(text, 'utf16le').swap16()]
  expect(files.map(decodeText)).toEqual(Array(3).fill('zoë\nb\nc\n'))
})

test('Latin-1, and UTF-16 with no mark, are refused', () => {
  expect(() => decodeText(Buffer.from('zoë!', 'latin1'))).toThrow('not valid UTF-8')
  expect(() => decodeText(Buffer.from('zoe', 'utf16le'))).toThrow('binary')
})

test('options have defaults, and take values from variables', () => {
  expect(resolveOptions(cellOf('sh'), lookup)).toEqual({ everyMs: 2000, exit: [0] })
  const cell = cellOf('sh verify within=${WAIT} every=500ms stable=2s timeout=1h exit=0,2')
  const wanted = { withinMs: 90_000, everyMs: 500, stableMs: 2000, timeoutMs: 3_600_000, exit: [0, 2] }
  expect(resolveOptions(cell, lookup)).toEqual(wanted)
})

test.each(['', '0s', '597h', '5', '-1s', '1s', undefined])('within=%j is refused beside stable=1s', (value) => {
  const cell = cellOf('sh verify within=${A} stable=1s')
  expect(() => resolveOptions(cell, () => value)).toThrow(ValueError)
})

test('durations are put in the units that people use', () => {
  const durations = [0, 500, 1500, 59_990, 125_000, 5_400_000]
  expect(durations.map(formatDuration)).toEqual(['0ms', '500ms', '1.5s', '1m', '2m 5s', '1h 30m'])
})

test.each([
  ['YES', true, 'YES is true'],
  ['NO', false, 'NO is true'],
  ['!NONE', true, 'NONE is not true'],
  ['SITE == east', true, 'SITE is "east"'],
  ['SITE != ${SITE}', false, 'SITE is not "${SITE}"'],
  ['NONE !=', false, 'NONE is not empty'],
])('the condition %s is %s', (text, outcome, words) => {
  expect([evaluate(condition(text), lookup), describeCondition(condition(text))]).toEqual([outcome, words])
})

test.each(['SITE', '!UNSET', 'UNSET != a', 'SITE == ${UNSET}'])('the condition %s has no answer', (text) => {
  expect(() => evaluate(condition(text), lookup)).toThrow(ValueError)
})

test.each([
  ['a b\r\n\n  \nc\n', ['a b', 'c']],
  [' ["a", 1.30, 18446744073709551615, {"n": 1.0}]', ['a', '1.30', '18446744073709551615', '{"n":1.0}']],
  ['[::1]:2379\n[::1]:2380', ['[::1]:2379', '[::1]:2380']],
  ['[]', []],
  ['', []],
])('the items of %j are %j', (value, items) => {
  expect(itemsOf('HOSTS', value)).toEqual(items)
})

test.each(['["a",', 'null\n', 'a\nnull', '{"a": 1}', '[null]', '[""]'])('%j is not a list', (value) => {
  expect(() => itemsOf('HOSTS', value)).toThrow(/HOSTS/)
})

test('a step uses each name in its attributes, options, code and blocks, and a loop only its own', () => {
  const parts = [
    fence('sh timeout=${E}', 'echo $F ${G:-x} $((H+1)) $LONGER'),
    fence('expect table rows=${I}', 'X: ${J}'),
  ]
  const zx = fence('zx', 'const { K } = process.env; process.env.L')
  const inner = tag('Step', 'id="a" title="${A}" confirm="${B}" when="C == ${D}"', ...parts, zx)
  const text = tag('Each', 'item="ONE" of="ALL" when="GO"', inner)
  const used = namesUsedBy(stepsIn(text)[0]!)
  expect([...'ABCDEFGHIJKL', 'LONG', 'ALL'].filter((name) => used.has(name))).toEqual([...'ABCDEFGHIJKL'])
  expect(namesUsedBy(parse(text).plan.body[0]!)).toEqual(new Set(['ALL', 'GO']))
})
