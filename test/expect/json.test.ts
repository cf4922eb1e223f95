import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { checkJson } from '../../src/expect/json/document.ts'
import { book, fence, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'
import { verdictOf } from './verdict-of.ts'

const succeeds = (work: () => unknown) => {
  try {
    work()
    return true
  } catch {
    return false
  }
}
const members = (count: number) => Array.from({ length: count }, (_, index) => `"${index.toString(36)}":0`)

test('a text is JSON just where JSON.parse says so', async () => {
  const pieces = [...'[]{},:"\\ \n\t\0-+.eE01u/é', '"a"', '"a":', 'true', 'null', '\\u00e9', '[]', '{}']
  const noise = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => parts.join(''))
  const damaged = fc
    .tuple(fc.json({ maxDepth: 3 }), fc.nat(), fc.nat(2), noise)
    .map(([text, at, cut, put]) => text.slice(0, at % text.length) + put + text.slice((at % text.length) + cut))
  await fc.assert(
    fc.property(fc.oneof(noise, damaged, fc.json()), (text) => {
      fc.pre(!verdictOf('json', '1', text).message.includes('duplicate key'))
      expect(succeeds(() => checkJson(text))).toBe(succeeds(() => JSON.parse(text)))
    }),
    { numRuns: 5000 },
  )
})

test.each([
  ['1', '1.0', true],
  ['"é"', '"\\u00e9"', true],
  ['{"x": [1, {}], "y": 2}', '{"y":2,"x":[1,{}],"y":2}', true],
  ['18446744073709551615', '18446744073709551614', false],
  ['1', '"1"', false],
  ['1', '12', false],
  ['[]', '{}', false],
  ['[]', '0', false],
  ['[1]', '[1, 2]', false],
  ['[1, 2]', '[1]', false],
  ['{"x": 1}', '{"y": 1}', false],
  ['{"x": 1}', '{"x": 1, "y": 1}', false],
])('a key with the values %s and %s is accepted: %s', (one, other, ok) => {
  expect(verdictOf('json', '{"id": 1}', `{"id": 1, "deep": [{"a": ${one}, "\\u0061": ${other}}]}`).ok).toBe(ok)
})

test.each([10, 600_000])('a key with two values is refused among %i others', (count) => {
  const verdict = (last: number) => verdictOf('json', '{"1": 0}', `{${members(count).join()},"5":${last}}`)
  expect(verdict(0).ok).toBe(true)
  expect(verdict(1)).toMatchObject({ ok: false, message: expect.stringContaining('duplicate key "5"') })
})

test('arrays may be nested 10,000 deep', () => {
  const verdict = (depth: number) => verdictOf('json', '{}', `{"a":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`)
  expect(verdict(10_000).ok).toBe(true)
  expect(verdict(10_001).message).toContain('nested more than 10000 deep')
})

test('20 MB of small values are judged in a small heap, twice over where there is a secret', async () => {
  const box = sandbox()
  const items = '1,[],{},"ab",1.5,18446744073709551615,'.repeat(350_000)
  const data = `"items":[${items}0],"keys":{${members(500_000).join()}},"text":"${'\\n'.repeat(1_000_000)}"`
  box.write('out.json', `{${data},"id":18446744073709551615}`)
  box.write('inputs.env', 'TOKEN=hunter2-hunter2\n')
  const check = (id: string) => step(`is-${id}`, sh('cat out.json', 'verify'), fence('expect json', `{"id": ${id}}`))
  const text = book('inputs:\n  TOKEN: { secret: true }', check('18446744073709551615'), check('18446744073709551614'))
  const { steps, messages } = await box.runText(text, ['--inputs', 'inputs.env'], {
    NODE_OPTIONS: '--max-old-space-size=200',
  })
  expect(Object.values(steps)).toEqual(['passed', 'failed'])
  expect(messages).toContain('Expected 18446744073709551614 at .id, but saw 18446744073709551615.')
})
