import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { fence, step } from '../../src/lint/rules/rule.ts'
import { RULES } from '../../src/lint/rules/all.ts'
import { lintExample } from './example.ts'

const TEXTS = RULES.flatMap(({ examples }) => examples.filter((example) => typeof example === 'string'))
const SIGNS = [...'"\'`$(){}[]<>|&;!#\\\n\t%é😀', '$(', '${', '<<E', ' if ', 'sudo ', 'ssh a ', '# stepgate-ignore ']

test('whatever is done to a runbook, lint ends, with places that are in the file', async () => {
  const edit = fc.tuple(fc.nat(400), fc.nat(3), fc.constantFrom(...SIGNS))
  const property = fc.property(
    fc.constantFrom(...TEXTS),
    fc.array(edit, { maxLength: 4 }),
    fc.constantFrom('a.mdx', 'a.md'),
    (example, edits, file) => {
      const text = edits.reduce(
        (before, [at, cut, sign]) =>
          before.slice(0, at % before.length) + sign + before.slice((at % before.length) + cut),
        example.replaceAll('▸', ''),
      )
      const lines = text.split('\n')
      const outside = lintExample({ [file]: text }).diagnostics.filter(({ place: { line, column } }) => {
        return !(column >= 1 && column <= (lines[line - 1]?.length ?? NaN) + 1)
      })
      expect(outside).toEqual([])
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 300 })
})

test.each([
  ['sh', '$('.repeat(5000)],
  ['sh', `${'{ '.repeat(5000)}a${'; }'.repeat(5000)}`],
  ['sh', `${'sudo ssh a '.repeat(5000)}rm -r b`],
  ['sh', `echo $((${'1+'.repeat(20_000)}1))`],
  ['sh', `echo ${'a-'.repeat(100_000)}`],
  ['zx', '$`${'.repeat(2000)],
])('an absurd %s cell (%#) gets a diagnostic or none, and no crash', (lang, code) => {
  expect(lintExample(step(fence(lang, code))).files).toEqual(['a.mdx'])
})
