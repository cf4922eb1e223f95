import * as fc from 'fast-check'
import { toString } from 'mdast-util-to-string'
import { expect, test } from 'vitest'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { stepsOf, type Cell, type Loop } from '../../src/plan/plan.ts'
import { nodesOf } from '../../src/runbook/syntax/tree.ts'
import { blocks, cellOf, fence, front, parse, step, stepsIn, tag } from './write.ts'

const LOOP = tag(
  'Each',
  'item="HOST" of="HOSTS" when="!DRY" allow-empty',
  tag(
    'Step',
    'title="Restart ${HOST}" confirm="${HOST}" when="SITE != west"',
    fence('bash', 'restart'),
    fence('expect absent', 'panic'),
    '<Confirm>The light is **green**.</Confirm>',
  ),
)

test('loops, steps, cells, expectations and confirmations make up the plan', () => {
  const { plan, diagnostics } = parse(LOOP)
  expect(diagnostics).toEqual([])
  expect(plan.body).toMatchObject([
    {
      kind: 'loop',
      item: 'HOST',
      of: 'HOSTS',
      when: { test: 'false', name: 'DRY' },
      allowEmpty: true,
      body: [
        {
          id: 'restart-host',
          confirm: '${HOST}',
          when: { test: 'differs', name: 'SITE', text: 'west' },
          place: { file: 'ops/a.mdx', line: 3, column: 1 },
          parts: [
            { lang: 'sh', code: 'restart', verify: false, expectations: [{ mode: 'absent', stream: 'both' }] },
            { kind: 'confirmation', text: 'The light is green.' },
          ],
        },
      ],
    },
  ])
})

test('the tree holds the very objects of the plan', () => {
  const { plan, tree } = parse(LOOP)
  const [restart] = stepsOf(plan.body)
  const [cell, confirmation] = restart!.parts
  const wanted = [plan.body[0], restart, cell, (cell as Cell).expectations[0], confirmation]
  const held = [...nodesOf(tree)].flatMap((node) => node.data?.stepgate ?? [])
  expect(held.map((object) => wanted.indexOf(object))).toEqual([0, 1, 2, 3, 4])
})

test('every option of a cell is read', () => {
  const info = 'zx verify within=${WAIT} every=1s stable=3s timeout=5s exit=0,2 capture=OUT keep allow-empty tty'
  expect(cellOf(`${info} title="Two words"`)).toMatchObject({
    ...{ lang: 'zx', verify: true, within: '${WAIT}', every: '1s', stable: '3s', timeout: '5s', exit: '0,2' },
    ...{ capture: 'OUT', keep: true, allowEmpty: true, tty: true, title: 'Two words' },
  })
})

test('front matter keeps its spelling, and leaves other keys to the site', () => {
  const yaml = `title: 1.10
cwd: ../live
sidebar: { order: 2 }
requires:
  jq: 1.60
  etcd: { range: ">=\${TO}", version: etcdctl version }
inputs:
  TO: { type: semver, default: 1.30 }
  LAND: { options: [no, se], default: no }
  PORTS: { type: list, default: [080, 0x1F] }
  PULL: { ask: later, optional: true }
  BARE:`
  const { plan, diagnostics } = parse(front(yaml))
  expect(diagnostics).toEqual([])
  expect(plan).toMatchObject({
    title: '1.10',
    cwd: '../live',
    requires: [
      { program: 'jq', range: '1.60' },
      { program: 'etcd', range: '>=${TO}', version: 'etcdctl version' },
    ],
    inputs: [
      { default: '1.30' },
      { type: 'choice', options: ['no', 'se'], default: 'no' },
      { default: '080\n0x1F' },
      { askLater: true, optional: true },
      { name: 'BARE', type: 'string', optional: false },
    ],
  })
})

test('with no title, the first heading serves, and then the name of the file', () => {
  expect(parse(blocks('## Roll `etcd`', step(fence('sh')))).plan.title).toBe('Roll etcd')
  expect(parse(step(fence('sh'))).plan.title).toBe('a')
})

test('prose goes before each part, on to the next step, and after the last', () => {
  const first = step('Before {/* hidden */}it.', fence('sh'), fence('expect', 'x'), 'After.')
  const second = tag('Step', 'title="B"', fence('sh norun', 'shown'), fence('sh'))
  const steps = stepsIn(front('title: T', blocks('Intro.', first, 'Between.', second, 'The end.')))
  expect(steps.map(({ prose }) => prose)).toEqual([
    ['Intro.\n\nBefore it.', 'After.'],
    [blocks('Between.', fence('sh norun', 'shown')), 'The end.'],
  ])
})

test('colons in prose survive, and asides are still read', () => {
  const prose = 'At 10:30, call host:port or a:b[c].\n\n::1 is loopback\n\n::leaf'
  const { tree } = parse(blocks(prose, ':::note\nMind.\n:::', step(fence('sh'))))
  expect(tree.children.slice(0, 3).map((node) => toString(node))).toEqual(prose.split('\n\n'))
  expect(tree.children[3]).toMatchObject({ type: 'containerDirective', name: 'note' })
})

test.each([
  ['a list', '1. Do it:\n\n   ```sh\n   echo a\n     b\n   ```'],
  ['a quote', '> ~~~sh\n> echo a\n>   b\n> ~~~'],
  ['a callout', `:::caution[Careful]\n${fence('sh', 'echo a\n  b')}\n:::`],
  ['a <details>', tag('details', 'open', fence('sh', 'echo a\n  b'))],
  ['an indented step', '    ```sh\n    echo a\n      b\n    ```'],
])('a cell in %s runs', (_, text) => {
  expect(stepsIn(step(text))[0]!.parts).toMatchObject([{ code: 'echo a\n  b' }])
})

test.each([
  '<Step title="A"><Confirm>Look.</Confirm></Step>',
  '<Step title="A">\n<Confirm>Look.</Confirm>\n</Step>',
  step('First this. <Confirm>Look.</Confirm> Then that.'),
  step('- <Confirm>Look.</Confirm>'),
])('a component may be written inline: %j', (text) => {
  expect(stepsIn(text)[0]!.parts).toMatchObject([{ kind: 'confirmation', text: 'Look.' }])
})

test('fences outside steps, with norun or in other languages are only shown', () => {
  const shown = [fence('console norun'), fence('yaml title="a.yml" {1}'), '````mdx\n<Step>\n```sh\n```\n````']
  const [only] = stepsIn(blocks(fence('sh', 'outside'), step(...shown, 'Press <kbd>q</kbd>.', fence('sh', 'run'))))
  expect(only!.parts).toMatchObject([{ code: 'run' }])
})

test('each loop has an id of its own', () => {
  const { plan } = parse(tag('Each', 'item="A" of="AS"', tag('Each', 'item="B" of="BS"', step(fence('sh')))))
  const outer = plan.body[0] as Loop
  expect(new Set([outer.id, outer.body[0]!.id, stepsOf(plan.body)[0]!.id]).size).toBe(3)
})

test('a byte-order mark and Windows line ends change nothing', () => {
  const text = front('title: T', step(fence('sh', 'a\nb')))
  expect(parse(`\uFEFF${text.replaceAll('\n', '\r\n')}`).plan).toEqual(parse(text).plan)
})

test('a misspelt option is an error in plain Markdown too', () => {
  expect(parseRunbook(fence('sh verfy'), 'a.md').diagnostics).toMatchObject([{ remedy: 'Did you mean "verify"?' }])
})

test('a thousand steps are all read', () => {
  const many = Array.from({ length: 1000 }, (_, index) => tag('Step', `title="S${index}"`, 'Prose.', fence('sh')))
  expect(stepsIn(blocks(...many))).toHaveLength(1000)
})

test('no jumble of syntax makes the parser throw', async () => {
  const pieces = '<Step title="A">|</Step>|<Each>|<Confirm>|```sh|```expect|```|\n|\n\n|> |- |{|}|:::a|---|a: ['
  const jumble = fc.array(fc.oneof(fc.constantFrom(...pieces.split('|')), fc.string()), { maxLength: 25 })
  const property = fc.property(jumble, (parts) => {
    const { diagnostics } = parse(parts.join(''))
    expect(diagnostics.filter(({ place, remedy }) => !(place.line >= 1 && place.column >= 1 && remedy))).toEqual([])
  })
  await fc.assert(property, { seed: 1, numRuns: 400 })
})

test('no lost line or character makes a gate vanish without a word', () => {
  const one = step(fence('sh verify', 'probe'), fence('expect', 'up'), '<Confirm>Look.</Confirm>', fence('sh', 'act'))
  const text = blocks(one, tag('Step', 'title="B"', fence('zx', 'act()'), fence('expect json', '{}')))
  const lines = text.split('\n')
  const slips = [
    ...[...text].map((_, at) => text.slice(0, at) + text.slice(at + 1)),
    ...lines.flatMap((line, at) => (line.includes('Look.') ? [] : lines.toSpliced(at, 1).join('\n'))),
  ]
  const gatesIn = (source: string) => {
    const { plan, diagnostics } = parse(source)
    if (diagnostics.length > 0) return 'reported'
    const parts = stepsOf(plan.body).flatMap((each) => each.parts)
    return parts.length + parts.flatMap((part) => (part.kind === 'cell' ? part.expectations : [])).length
  }
  expect(gatesIn(text)).toBe(6)
  expect(slips.filter((slip) => ![6, 'reported'].includes(gatesIn(slip)))).toEqual([])
})

test.each([
  ['a.mdx', (cell: string) => `<Step title="A">\n\n${cell}\n\n</Step>`],
  ['a.md', (cell: string) => cell],
])('in %s, with= makes a cell of any fence, and another tool’s width= makes none', (file, wrap) => {
  const cell =
    '```python verify with="python3 -"\n$ print("<name>")\n```\n\n```expect\nok\n```\n\n```text width=80 with care\nx\n```'
  const { plan, diagnostics } = parseRunbook(wrap(cell), file)
  expect([diagnostics, plan.inputs]).toEqual([[], []])
  expect(stepsOf(plan.body).flatMap(({ parts }) => parts)).toMatchObject([
    {
      lang: 'sh',
      verify: true,
      with: { command: 'python3 -', text: '$ print("<name>")' },
      expectations: [{ body: 'ok' }],
    },
  ])
  expect(parseRunbook(wrap('```sql wiht="psql"\nselect 1\n```'), file).diagnostics).toContainEqual(
    expect.objectContaining({ remedy: 'Did you mean "with"?' }),
  )
})
