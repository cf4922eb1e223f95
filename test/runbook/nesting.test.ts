import { describe, expect, test } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { fence, step } from './write.ts'

const nest = (open: string, close: string, depth: number) => `${open.repeat(depth)}a${close.repeat(depth)}`
const errorsIn = (text: string, file: string) =>
  parseRunbook(`# Title\n\n${text}\n`, file)
    .diagnostics.filter(({ severity }) => severity === 'error')
    .map(({ rule, reason }) => `${rule}: ${reason}`)
const TOO_DEEP = [expect.stringMatching(/^limit: .* nested more than 100 deep/)]

describe.each(['a.md', 'a.mdx'])('in %s', (file) => {
  test.each<[string, (depth: number) => string]>([
    ['tags on one line', (depth) => nest('<div>', '</div>', depth)],
    ['tags around blocks', (depth) => nest('\n<div class="a">\n\n', '\n\n</div>\n', depth)],
    ['tags in a sentence', (depth) => `See ${nest('<b>', '</b>', depth)}`],
    [
      'tags around and in a quote',
      (depth) => `${'<div>\n'.repeat(50)}\n> ${nest('<b>', '</b>', depth - 50)}\n\n${'</div>\n'.repeat(50)}`,
    ],
    ['tags that are left open', (depth) => '<div>\n'.repeat(depth)],
    ['emphasis', (depth) => nest('*a ', ' a*', depth)],
    ['struck text', (depth) => nest('~~a ', ' a~~', depth)],
    ['images', (depth) => nest('![a ', '](b)', depth)],
    ['brackets', (depth) => nest('[a ', ' a]', depth)],
    ['quotes', (depth) => nest('> ', '', depth)],
    ['lists', (depth) => Array.from({ length: depth }, (_, level) => `${'  '.repeat(level)}- a\n`).join('')],
  ])('%s may be 100 deep, and no more', (_, write) => {
    expect(errorsIn(write(100), file)).toEqual([])
    expect(errorsIn(write(101), file)).toEqual(TOO_DEEP)
  })

  test.each([
    ['*a **a ', ' a** a*'],
    ['_a __a ', ' a__ a_'],
    ['~~a ', ' a~~'],
    ['[a ', '](b)'],
    ['*a_ ', ''],
    ['a] ', ''],
    ['[ (](', ''],
    ['a <!-- ', ''],
    [':::note\n', ':::\n'],
    ['{', '}'],
  ])('%j and %j by the thousand are refused', (open, close) => {
    expect(errorsIn(nest(open, close, 20_000), file)).toEqual([expect.stringMatching(/^limit: .*nested/)])
  })

  test.each([
    ['marks in a fence', fence('text', nest('*a **a _b [c <div> ', ' a** a*', 5000))],
    ['marks in code', '`*a **a [` '.repeat(3000)],
    ['a long table', `| A | B |\n| - | - |\n${'| **a** /tmp/*.log<br> | [b](c) a_b <span> |\n'.repeat(1000)}`],
    ['a long list', '- *a*, **b** and [c]\n'.repeat(2000)],
    ['a paragraph of links', '[a](b) and **c**\n'.repeat(1000)],
    ['a log with no fence', '[INFO] a_b removed /tmp/*.log \u001b[0m\n'.repeat(500)],
    ['tags that need no end', `<ul>\n${'<li>a<br><p><img src="a">\n'.repeat(500)}</ul>`],
    ['placeholders', 'Give <name> to <table> and <a>.\n'.repeat(500)],
    ['tags side by side', '<details><summary>a</summary>\n\nb\n\n</details>\n\n'.repeat(500)],
    ['tags in a comment', `<!-- ${'<div>'.repeat(500)} -->`],
  ])('%s is read', (_, text) => {
    expect(errorsIn(text, file)).toEqual([])
  })
})

test('the step around them is not counted among the tags', () => {
  const inStep = (depth: number) => errorsIn(step(nest('<div>', '</div>', depth), fence('sh')), 'a.mdx')
  expect([inStep(100), inStep(101)]).toEqual([[], TOO_DEEP])
})
