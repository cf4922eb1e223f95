import { expect, test } from 'vitest'
import { choicesOf } from '../../src/choices/choices.ts'
import { inBatches, sizesOf, toleranceOf } from '../../src/plan/batches.ts'
import { summarise } from '../../src/report/summary.ts'
import { currentSteps } from '../../src/run/progress/status.ts'
import { parseRunbook } from '../../src/runbook/parse.ts'
import { World } from '../run/world.ts'
import { book, sh, step } from '../support/runbook.ts'
import { each, ENABLE, roll, TEN } from './books.ts'

test.each([
  ['1, 5, 25%', 30, [1, 5, 7, 7, 7, 3]],
  ['1,5 , 25 %', 30, [1, 5, 7, 7, 7, 3]],
  ['10%', 3, [1, 1, 1]],
  ['5, 1', 7, [5, 1, 1]],
  ['1, 100%', 4, [1, 3]],
  ['100%', 300, [256, 44]],
])('parallel="%s" cuts %i items into %j', (parallel, length, lengths) => {
  expect(inBatches(Array.from({ length }), sizesOf(parallel, length)).map((batch) => batch.length)).toEqual(lengths)
})

test.each([
  ['2', 30, 2],
  ['10%', 29, 2],
  ['10%', 9, 0],
  ['100%', 5, 4],
  ['9', 1, 0],
])('tolerate="%s" lets a list of %i lose %i', (tolerate, length, most) => {
  expect(toleranceOf(tolerate, length)).toBe(most)
})

test.each([
  ...['0', '0%', '101%', '257', '1,', '1 5', '2.5%', '-1', '1;5'].map((text) => ['parallel', text]),
  ...['-1', '101%', 'all', '1, 2'].map((text) => ['tolerate', text]),
])('%s="%s" is a mistake', (name, text) => {
  const { diagnostics } = parseRunbook(roll({ [name]: text }), 'book.mdx')
  expect(diagnostics).toMatchObject([
    { rule: 'attribute', reason: expect.stringContaining(`${name}=, but found "${text}"`) },
  ])
})

test.each([
  ['a\nb\na', '3', ENABLE, 'failed'],
  ['a\na ', '2', ENABLE, 'failed'],
  ['a\nb\na', '2', ENABLE, 'waiting'],
  ['a\nb\na', '3', step('look', sh('true', 'verify')), 'waiting'],
])('the list %j in batches of %s is refused only if it would act twice at once', (list, parallel, body, status) => {
  const { status: found, steps } = summarise(new World(roll({ parallel }, body), { L: list }).state)
  expect([found, /twice at once/.test(steps[0]!.message ?? '')]).toEqual([status, status === 'failed'])
})

test('a run can pause before the first batch, and after each', async () => {
  const text = book(
    TEN,
    step('one', sh('true')),
    step('two', sh('true')),
    each({ parallel: '1, 2' }),
    step('last', sh('true')),
  )
  const world = new World(text, { L: 'a\nb\nc' })
  const stops = []
  for (let choice; (choice = choicesOf(world.state, false).find(({ id }) => id === 'run-batch'));) {
    await world.request(choice.request!)
    while (world.controller.isBusy) await world.end('passed')
    stops.push([choice.label, ...currentSteps(world.state).map(({ key }) => key)])
  }
  expect(stops).toEqual([
    ['Run to the batches', 'restart[a]'],
    ['Run batch 1 of 2', 'restart[b]', 'restart[c]'],
    ['Run batch 2 of 2', 'last'],
  ])
})
