import * as fc from 'fast-check'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { bytesOnDisk, filesOf } from '../../server/diff/files.ts'
import { comparePlans, diffRunbook, readSide } from '../../src/diff/diff.ts'
import { compareExpectations } from '../../src/diff/expectations.ts'
import { Version } from '../../src/diff/version.ts'
import { judge } from '../../src/expect/judge.ts'
import { cellsOf, type Expectation, type Plan, planNodesIn, stepsOf } from '../../src/plan/plan.ts'
import { PROJECT } from '../support/sandbox.ts'
import { runsOf, SCALED } from '../support/seed.ts'

const files = filesOf(bytesOnDisk)
const SHIPPED = fs.globSync(path.join(PROJECT, 'runbooks/*/*.mdx')).sort()
const PLANS = new Map(SHIPPED.map((file) => [file, readSide({ file, files }).plan]))

function changesAfter(file: string, edit: (plan: Plan) => void) {
  const [old, now] = [PLANS.get(file)!, structuredClone(PLANS.get(file)!)]
  edit(now)
  return comparePlans({ old: new Version(file, old, files), now: new Version(file, now, files) })
}

/** Each way to take one gate out of this plan. */
function removalsIn(plan: Plan): (() => unknown)[] {
  const field = <Piece extends object>(piece: Piece, ...keys: (keyof Piece)[]) =>
    keys.filter((key) => piece[key]).map((key) => () => Reflect.deleteProperty(piece, key))
  const item = <Item>(list: Item[] = [], isGate: (each: Item) => boolean = () => true) =>
    list.flatMap((each, at) => (isGate(each) ? [() => list.splice(at, 1)] : []))
  const steps = stepsOf(plan.body)
  return [
    ...field(plan, 'lock'),
    ...item(plan.requires),
    ...plan.inputs.flatMap((input) => field(input, 'pattern', 'options')),
    ...planNodesIn(plan.body).flatMap((node) => item(node.guards)),
    ...steps.flatMap((step) => field(step, 'confirm', 'owes', 'irreversible', 'override', 'rollback')),
    ...steps.flatMap(({ parts }) => item(parts, (part) => part.kind !== 'cell' || (part.verify && !part.evidence))),
    ...cellsOf(plan).flatMap((cell) => [...field(cell, 'stable', 'keep', 'capture'), ...item(cell.expectations)]),
  ]
}

test('a shipped runbook has no change against itself, however it is saved', () => {
  expect(SHIPPED.length).toBeGreaterThan(10)
  const resaved = filesOf((file) => {
    const text = files.contentOf(file)
    return text === undefined ? undefined : Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le')
  })
  for (const file of SHIPPED) expect(diffRunbook({ file, files }, { file, files: resaved }), file).toEqual([])
})

test('a comment in every cell of a shipped runbook is no change', () => {
  const comment = (plan: Plan) => {
    for (const cell of cellsOf(plan)) cell.code = `${cell.lang === 'sh' ? '#' : '//'} Why.\n\n${cell.code}\n`
  }
  for (const file of SHIPPED) expect(changesAfter(file, comment), file).toEqual([])
})

test('taking any one gate out of a shipped runbook weakens it', SCALED, () => {
  const gates = SHIPPED.flatMap((file) => removalsIn(PLANS.get(file)!).map((_, at) => ({ file, at })))
  expect(gates.length).toBeGreaterThan(500)
  fc.assert(
    fc.property(fc.constantFrom(...gates), ({ file, at }) =>
      changesAfter(file, (plan) => removalsIn(plan)[at]!()).some(({ weakens }) => weakens),
    ),
    runsOf(100),
  )
})

test('a field that no rule knows weakens, wherever in the plan it is', SCALED, () => {
  /** Each object of a plan, without its positions, its list of presets, and `with`, which follows from the code. */
  const piecesIn = (value: unknown): object[] => {
    if (typeof value !== 'object' || value === null) return []
    const inner = Object.entries(value).filter(([key]) => !['place', 'with'].includes(key))
    return [
      ...(Array.isArray(value) ? [] : [value]),
      ...inner.flatMap(([key, each]) => (key === 'presets' ? [] : piecesIn(each))),
    ]
  }
  fc.assert(
    fc.property(fc.constantFrom(...SHIPPED), fc.nat(), (file, pick) => {
      const edit = (plan: Plan) => {
        const pieces = piecesIn(plan)
        Object.assign(pieces[pick % pieces.length]!, { addedLater: 'yes' })
      }
      expect(changesAfter(file, edit)).toContainEqual(expect.objectContaining({ weakens: true }))
    }),
    runsOf(100),
  )
})

const SAMPLES: [Expectation['mode'], string[], string[]][] = [
  [
    'lines',
    ['a', 'b', 'a b', 'a ...', '... b', '...', '${X}'],
    ['a', 'b', 'a b', 'a c', 'a\nb', 'b\na', 'a\na', 'a b\nb', ''],
  ],
  ['absent', ['a', 'b', 'a|b', 'ab', 'a b', '${X}', 'a|${X}'], ['a', 'b', 'ab', 'a b', 'c', '']],
  ['number', ['< 2', '<= 2', '< 3', '> 1', '>= 2', '== 2', '!= 2', '!= 3'], ['0', '1', '1.5', '2', '2.5', '3', '4']],
  [
    'semver',
    ['>=1.2', '>=1.3', '<2', '1.x', '1.2 || 2', '>=2.0.0-0'],
    ['1.1.0', '1.2.0', '1.3.0', '2.0.0', '2.0.0-rc.1'],
  ],
  ['table', ['A: 1', 'A: number < 2', 'A: number <= 2', 'B: number < 2'], ['A  B\n1  2', 'A  B\n2  1', 'A  B\n1  1']],
  [
    'cel',
    ['json.a', 'json.b', 'json.a && json.b', 'json.a || json.b', '!(json.a && json.b)'],
    ['{"a":true,"b":false}', '{"a":false,"b":true}', '{"a":true,"b":true}'],
  ],
]

test.each(SAMPLES)(
  'a harmless change to "expect %s" lets no output pass that used to fail',
  SCALED,
  (mode, lines, outputs) => {
    const block = fc
      .tuple(
        fc.array(fc.constantFrom(...lines), { minLength: 1, maxLength: 2 }),
        fc.constantFrom('stdout', 'both'),
        fc.boolean(),
      )
      .map(([body, stream, allowEmpty]): Expectation => {
        const place = { file: '', line: 1, column: 1 }
        return { mode, body: body.join('\n'), stream, allowEmpty: allowEmpty && mode === 'absent', place }
      })
    const passes = (blocks: Expectation[], stdout: string, stderr: string) =>
      blocks.every((each) => judge(each, { stdout, stderr, both: stdout + stderr }, () => 'b').ok)
    let harmless = 0
    fc.assert(
      fc.property(block, fc.array(block, { minLength: 1, maxLength: 2 }), (old, now) => {
        if (compareExpectations([old], now).some(({ weakens }) => weakens)) return true
        harmless++
        const isSound = (stdout: string, stderr: string) =>
          !passes(now, stdout, stderr) || passes([old], stdout, stderr)
        return outputs.every((text) => isSound(text, '') && isSound('', text))
      }),
      runsOf(400),
    )
    expect(harmless).toBeGreaterThan(10)
  },
)
