import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { RULES } from '../../src/lint/rules/all.ts'
import { lintExample } from './example.ts'

describe.each(RULES)('$name', ({ name, examples }) => {
  test.each(examples.map((example, index) => [index + 1, example] as const))(
    'speaks exactly where example %i is marked',
    (_, example) => {
      const { marks, diagnostics } = lintExample(example)
      const others = diagnostics.filter(({ rule, severity }) => rule !== name && severity === 'error')
      const places = diagnostics.filter(({ rule }) => rule === name).map(({ place }) => place)
      expect({ places, others }, JSON.stringify(example)).toEqual({ places: marks, others: [] })
    },
  )

  test('has examples of both kinds, and a row in the manual', () => {
    expect(new Set(examples.map((example) => JSON.stringify(example).includes('▸'))).size).toBe(2)
    expect(fs.readFileSync(new URL('../../docs/reference/lint.md', import.meta.url), 'utf8')).toContain(
      `| \`${name}\` |`,
    )
  })
})
