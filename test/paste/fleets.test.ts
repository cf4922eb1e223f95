import fs from 'node:fs'
import { expect, test, vi } from 'vitest'
import { choicesOf } from '../../src/choices/choices.ts'
import { summarise } from '../../src/report/summary.ts'
import { DRAIN, each, ENABLE, logged, RESTART, spoil, WINDOW } from '../fleets/books.ts'
import { book, log, step } from '../support/runbook.ts'
import { startReader } from './reader.ts'

const FOUR = 'inputs:\n  L: { type: list, default: [a, b, c, d] }'

test('a pasted roll tries a guard once for a batch, tolerates an item, and rolls it back', async () => {
  const reader = await startReader(
    book(FOUR, WINDOW, each({ parallel: '1, 3', tolerate: '1' }, DRAIN, RESTART, ENABLE)),
  )
  const { box } = reader
  spoil(box, 'c')
  while (reader.run.offered) await reader.next()
  expect([logged(box, 'enable'), box.read('tries')]).toEqual(['abd', 'window\n'.repeat(4)])
  reader.run.request(choicesOf(reader.run.state, false).find(({ id }) => id === 'roll-back-item')!.request!)
  while (reader.run.state.running.size) await reader.next()
  expect(reader.ask('override', { reason: 'It was undrained.' })).toBeUndefined()
  expect([logged(box, 'undrain'), summarise(reader.run.state).standing]).toEqual(['c', 'passed with caveats'])
})

test('a pasted guard cannot be ticked, stops its action, and is asked for again once it is old', async () => {
  const reader = await startReader(book('', WINDOW, step('a', log('acted'))))
  expect(reader.run.mayTick(reader.run.offered!)).toBe(false)
  reader.box.write('closed', '')
  await reader.next()
  expect([reader.run.offered, reader.current!.phase]).toEqual([undefined, 'failed'])
  fs.rmSync(reader.box.path('closed'))
  reader.ask('recheck')
  await reader.next()
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 6 * 60_000)
  const started = reader.run.startOffered()
  clock.mockRestore()
  expect(started).toBeUndefined()
  reader.reload()
  await reader.finish()
  expect([reader.box.read('tries'), reader.box.read('log')]).toEqual(['window\n'.repeat(3), 'acted\n'])
})
