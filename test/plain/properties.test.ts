import * as fc from 'fast-check'
import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { fillPlaceholders } from '../../src/runbook/markdown/placeholders.ts'
import { habitsOf, transcriptOf } from '../../src/runbook/markdown/transcript.ts'
import { cellsOf, type Input } from '../../src/plan/plan.ts'
import { piecesOf } from '../../src/runbook/syntax/shell-lines.ts'
import { renderArticle } from '../../src/site/article/render.ts'

const madeOf = (pieces: string[]) =>
  fc
    .array(
      fc.oneof({ arbitrary: fc.constantFrom(...pieces), weight: 6 }, fc.string({ unit: 'binary', maxLength: 3 })),
      { maxLength: 30, size: 'max' },
    )
    .map((parts) => parts.join(''))
const SHELL = [
  '\n',
  '\n$ ',
  '\n> ',
  '\n# ls -l',
  '\n% ',
  '\n➜  ',
  ' ',
  "'",
  '"',
  '\\',
  '`',
  '$(',
  '$((',
  ')',
  '<<',
  '<<-',
  'E',
  '<a>',
  '<a b>',
  '<',
  '>',
  '#',
  '|',
  '&&',
  'if ',
  'fi',
  '{ ',
  '}',
  '$',
  ';',
]
const MARKDOWN = [
  '\n',
  '\n\n',
  '    ',
  '\t',
  '> ',
  '- ',
  '# ',
  '\n```sh\n',
  '\n```expect\n',
  '\n```\n',
  'a <b>',
  '\n!!! note',
  '\n=== "A"',
  '\n=== "B"',
  '\n:::info T\n',
  '\n:::tip\n',
  '\n:::\n',
  '\n<Tabs>\n',
  '\n<TabItem value="A">\n',
  '\n</TabItem>\n',
  '\n{{% tab name="B" %}}\n',
  '\n{{% /tab %}}\n',
  '\n{{< /tabs >}}\n',
  '<details>',
  '> [!NOTE]',
  '+++\n',
  '[^a]: ',
  '\n## Rollback\n',
  '\n## Troubleshooting\n',
  '\n**Undo**\n',
  '\n````{note}\n',
  '\n````\n',
  '\n:::{code-block} sh\n',
  '\n\n    ls -l\n',
]

test('the shell reader loses no character, and the prompt reader takes away only prompts', async () => {
  const property = fc.property(madeOf(SHELL), (code) => {
    const lines = code.split('\n')
    expect(piecesOf(code).map((pieces) => pieces.map(({ text }) => text).join(''))).toEqual(lines)
    expect(transcriptOf(lines, habitsOf([code])).lines.map(({ text }, index) => lines[index]!.endsWith(text))).toEqual(
      lines.map(() => true),
    )
    const inputs: Input[] = []
    expect(fillPlaceholders(code, inputs) === code).toBe(inputs.length === 0)
  })
  await fc.assert(property, { seed: 1, numRuns: 2000 })
})

test('no jumble of dialects makes the parser or the page fail, and the page shows every step', async () => {
  const property = fc.asyncProperty(madeOf(MARKDOWN), fc.constantFrom('a.md', 'a.mdx'), async (text, file) => {
    const { plan, tree, diagnostics } = parseRunbook(text, file)
    expect(diagnostics.filter(({ rule }) => rule === 'syntax')).toEqual([])
    if (diagnostics.some(({ severity }) => severity === 'error')) return
    const { html } = await renderArticle(tree, { plan, linkTo: String, imageAt: String })
    expect(html.split('<sg-cell ').length - 1).toBe(cellsOf(plan).length)
  })
  await fc.assert(property, { seed: 1, numRuns: 600 })
})

test('in every kind of quoting, the value of a placeholder arrives in bash unchanged', async () => {
  const uses = [
    'say <v>',
    'say "<v>"',
    "say '<v>'",
    "say $'<v>'",
    'a=<v>; say "$a"',
    'say "${unset:-<v>}"',
    'a=$(printf %s. <v>); say "${a%.}"',
    `a="$(printf %s. '<v>')"; say "\${a%.}"`,
    'a=`printf %s. "<v>"`; say "${a%.}"',
    'a=$(cat <<E\n<v>.\nE\n); say "${a%.}"',
    'case a in a) say <v>;; esac',
  ]
  const code = fillPlaceholders(`say() { printf '%s\\0' "$@"; }\n${uses.join('\n')}`, [])
  const awkward = madeOf([...SHELL, '*', '~', '$(exit 9)', '-n', '!']).map((text) =>
    text.replaceAll('\0', '').toWellFormed(),
  )
  const property = fc.property(awkward, (value) => {
    const said = execFileSync('bash', ['--norc', '-ec', code], {
      env: { PATH: process.env.PATH, SG_v: value },
      encoding: 'utf8',
    })
    expect(said.split('\0').slice(0, -1)).toEqual(uses.map(() => value))
  })
  await fc.assert(property, { seed: 1, numRuns: 100 })
})
