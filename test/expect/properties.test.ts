import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { TRAITS } from '../../src/expect/traits.ts'
import { verdictOf } from './verdict-of.ts'

const RUNS = { seed: 1, numRuns: 1000 }
const madeOf = (...pieces: string[]) => fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(''))

test('no block and no output make a judge throw, or fail without a message', async () => {
  const mode = fc.constantFrom(...(Object.keys(TRAITS) as (keyof typeof TRAITS)[]))
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    madeOf('A', ': ', '\n', '  ', '|', '+--', '...', '${ONE}', '1.2', '[', '"', '\r', '\x1b[', '\t'),
  )
  const property = fc.property(mode, text, text, (name, body, output) => {
    const verdict = verdictOf(name, body, output)
    expect(verdict.message).not.toMatch(/^$|undefined|Cannot read/)
    expect(JSON.parse(JSON.stringify(verdict))).toEqual(verdict)
  })
  await fc.assert(property, RUNS)
})

test('wildcards agree with a regular expression', async () => {
  const property = fc.property(madeOf('a', 'b', '...'), madeOf('a', 'b'), (pattern, line) => {
    fc.pre(pattern !== '' && line !== '')
    const reference = new RegExp(`^${pattern.replaceAll('...', '.*')}$`)
    expect(verdictOf('lines', pattern, line).ok).toBe(reference.test(line))
  })
  await fc.assert(property, RUNS)
})

test('a value matches itself and nothing else', async () => {
  const text = madeOf('a', '1', '...', '.', '*', '\\', '|', '(', '"', '$').filter(Boolean)
  const property = fc.property(text, text, (V, other) => {
    for (const output of [V, other]) {
      const verdicts = [
        verdictOf('lines', '${V}', output, {}, { V }),
        verdictOf('exact', '${V}', output, {}, { V }),
        verdictOf('regex', '^${V}$', output, {}, { V }),
        verdictOf('json', '"${V}"', JSON.stringify(output), {}, { V }),
      ]
      expect(verdicts.map(({ ok }) => ok)).toEqual(Array(4).fill(output === V))
    }
  })
  await fc.assert(property, RUNS)
})

test('a forbidden phrase is found wherever it stands', async () => {
  const around = madeOf('a', ' ', '\n', '\x1b[31m')
  const property = fc.property(around, around, (before, after) => {
    expect(verdictOf('absent', 'was lost', `${before}was \x1b[1mlost${after}`).ok).toBe(false)
  })
  await fc.assert(property, RUNS)
})

test('neighbouring integers of any size differ', async () => {
  const property = fc.property(fc.bigInt(), (id) => {
    expect([id, id + 1n].map((seen) => verdictOf('json', `[${id}]`, `[${seen}]`).ok)).toEqual([true, false])
  })
  await fc.assert(property, RUNS)
})

test('versions pass only when every one reaches the floor', async () => {
  const version = fc.tuple(fc.nat(2), fc.nat(12), fc.nat(12))
  const rank = (parts: number[]) => parts.reduce((sum, part) => sum * 100 + part)
  const property = fc.property(version, fc.array(version, { minLength: 1, maxLength: 3 }), (floor, seen) => {
    const output = seen.map((parts) => `127.0.0.1 v${parts.join('.')}\n`).join('')
    expect(verdictOf('semver', `>=${floor.join('.')}`, output).ok).toBe(seen.every((each) => rank(each) >= rank(floor)))
  })
  await fc.assert(property, RUNS)
})

test('a table passes only when every cell of the column is as expected', async () => {
  const cell = fc.constantFrom('', 'up', 'up', 'not up', 'up,cordoned', '-')
  const rows = fc.array(fc.tuple(fc.constantFrom('a', 'node 22'), cell, fc.constantFrom('1', '20 kB')), {
    minLength: 1,
    maxLength: 4,
  })
  const property = fc.property(
    rows,
    fc.boolean(),
    fc.boolean(),
    fc.constantFrom('up', ''),
    (body, boxed, right, wanted) => {
      const all = [['NAME', 'THE STATE', 'DB SIZE'], ...body]
      const pad = (text: string, at: number) =>
        text[right ? 'padStart' : 'padEnd'](Math.max(...all.map((row) => row[at]!.length)))
      const lines = all.map((row) => (boxed ? `| ${row.map(pad).join(' | ')} |` : row.map(pad).join('  ')))
      expect(verdictOf('table', `THE STATE: ${wanted}`, lines.join('\n')).ok).toBe(
        body.every((row) => row[1] === wanted),
      )
    },
  )
  await fc.assert(property, RUNS)
})
