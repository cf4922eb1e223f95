// Generated runbooks and operators: the report says of each step, pass and failure what the journal shows.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { RunRecord } from '../../src/report/json.ts'
import { recordOf } from '../../src/report/record.ts'
import { renderReport } from '../../src/report/report.ts'
import { currentSteps, isFinished, stepRunsOf } from '../../src/run/progress/status.ts'
import { openRollbacks } from '../../src/run/progress/undoing.ts'
import type { RunEvent } from '../../src/run/state/events.ts'
import { World } from '../run/world.ts'
import { book, sh, step, tag } from '../support/runbook.ts'
import { runsOf, SCALED } from '../support/seed.ts'

const ITEMS = ['a', 'b', 'c', 'd', 'e', 'f']
const shape = fc.record({ parallel: fc.constantFrom('1', '2', '3'), owes: fc.boolean(), undoesWork: fc.boolean() })
const move = fc.record({
  what: fc.constantFrom(
    ...Array(6).fill('passed'),
    ...['failed', 'failed', 'failed', 'crash', 'run', 'rerun', 'rerun', 'recheck', 'override', 'from'],
  ),
  aim: fc.nat(),
})
const operator = fc.record({
  /** So many cells pass before the first move, so that the trouble often comes after some passes that went well. */
  calm: fc.integer({ min: 0, max: 26 }),
  moves: fc.array(move, { minLength: 1, maxLength: 12 }),
  lastRerun: fc.boolean(),
  rollbacks: fc.array(fc.constantFrom('passed', 'passed', 'failed', 'crash'), { maxLength: 14 }),
  aborts: fc.boolean(),
})

function textOf({ parallel, owes, undoesWork }: { parallel: string; owes: boolean; undoesWork: boolean }) {
  const rollback = tag('Rollback', {}, sh('echo undo'))
  const steps = [
    step({ id: 'drain', ...(owes && { owes: 'back' }) }, sh('echo drain'), rollback),
    step('work', sh('echo work'), sh('echo look', 'verify'), ...(undoesWork ? [rollback] : [])),
    step('back', sh('echo back', 'verify')),
  ]
  const loop = tag('Each', { item: 'ITEM', of: 'LIST', parallel }, ...steps)
  return book('inputs:\n  LIST: { type: list }', loop, step('last', tag('Confirm', {}, 'Done.')))
}

/** The cells in a journal, read without the code under test. */
function cellsIn(events: RunEvent[]) {
  const cells: { key: string; isRollback: boolean; outcome: string; at: number }[] = []
  for (const event of events) {
    const start = { outcome: 'running', at: event.at }
    if (event.type === 'cell-started') cells.push({ key: event.slot, isRollback: false, ...start })
    if (event.type === 'aside-started') cells.push({ key: event.beside, isRollback: true, ...start })
    if (event.type === 'cell-ended') cells[event.attempt - 1]!.outcome = event.outcome
    if (event.type === 'runner-started')
      for (const cell of cells) cell.outcome = cell.outcome.replace('running', 'unknown')
  }
  return cells
}

function rowsUnder(markdown: string, heading: string) {
  const section = markdown.split('\n## ').find((each) => each.startsWith(`${heading}\n`)) ?? ''
  const rows = section.replaceAll('\\', '').match(/^\|.*/gm) ?? []
  return rows.slice(2).map((row) =>
    row
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  )
}

/** Returns the names of the cases that it has met. */
function holdAgainstJournal({ state, events }: World, owes: boolean): string[] {
  const record: RunRecord = recordOf(state, events, () => ({ output: '' }))
  const [markdown, junit] = [renderReport(record, 'md'), renderReport(record, 'junit')]
  const [opening = ''] = markdown.replaceAll('\\', '').split('\n## ')
  const cells = cellsIn(events)
  const isAborted = events.some(({ type }) => type === 'aborted')
  const met: string[] = []
  const shown = new Map(rowsUnder(renderReport(record, 'md', true), 'Steps').map(([, key, word]) => [key!, word!]))
  const isAfter = (at: number, type: string, key?: string) =>
    events.slice(at).some((event) => event.type === type && (!key || ('slot' in event && event.slot === key)))

  for (const [key, word] of shown) {
    const last = cells.findLast((cell) => cell.key === key && !cell.isRollback)
    const undo = cells.findLast((cell) => cell.key === key && cell.isRollback)
    const result = junit
      .split('<testcase')
      .find((each) => each.includes(`name="${key}:`))
      ?.match(/<(failure|error|skipped)/)?.[1]
    const isAccepted = last && (isAfter(last.at, 'overridden', key) || isAfter(last.at, 'rechecked', key))
    const undone = { passed: 'rolled back', failed: 'rollback failed', unknown: 'rollback unknown' }[
      undo?.outcome ?? ''
    ]
    if (undone) expect(word, key).toBe(undone)
    else expect(word, key).not.toMatch(/roll/)
    if (last) expect(word, key).not.toBe('locked')
    if (key !== 'last' && !last) expect(word, key).toMatch(/^(locked|waiting|left unfinished|unknown)$/)
    if (cells.some(({ outcome }) => outcome === 'running'))
      expect(word === 'running', key).toBe(last?.outcome === 'running')
    if (word === 'passed') expect(last?.outcome, key).toBe('passed')
    if (!result) expect(word, key).toMatch(/^(passed|attested|overridden)$/)
    if (isAborted && last?.outcome === 'failed' && !isAccepted) {
      expect([undone ?? 'failed', 'failure'], key).toEqual([word, result])
      if (isAfter(last.at, 'rerun', key)) met.push('a rerun that was held')
    }
    const isUnpaid = owes && key.startsWith('drain') && !cells.some((cell) => cell.key === key.replace('drain', 'back'))
    if (isAborted && isUnpaid && last?.outcome === 'passed' && !undo) expect(word, key).toBe('left owing')
    met.push(word)
  }

  const isClean = (item: string) =>
    cells.every(({ key, outcome, isRollback }) => !key.endsWith(`[${item}]`) || (outcome === 'passed' && !isRollback))
  const hasEnded = (item: string) => ['drain', 'work', 'back'].every((id) => shown.get(`${id}[${item}]`) === 'passed')
  const well = ITEMS.filter((item) => isClean(item) && hasEnded(item))
  expect(rowsUnder(markdown, 'Passes that went well').map(([item]) => item)).toEqual(well.length > 3 ? well : [])
  if (well.length > 3 && well.length < ITEMS.length) met.push('some passes folded')

  for (const [index, { key, isRollback, outcome }] of cells.entries()) {
    if (outcome !== 'failed') continue
    expect(opening).toContain(`](#${index + 1}-`)
    const { mended = '' } = record.attempts[index]!
    if (!isRollback && shown.get(key) === 'passed')
      expect(mended, key).toMatch(/ after (a recheck|running|going back)|overridden/)
    const isFollowed = cells.slice(index + 1).some((later) => later.key === key && later.outcome === 'passed')
    if (!isFollowed) expect(mended, key).not.toContain('passed')
    if (mended.includes('passed')) met.push('a mended failure')
  }
  expect(/Status \|.*roll/.test(opening)).toBe(cells.some(({ isRollback }) => isRollback))
  return met
}

test('the report says what the journal shows', SCALED, async () => {
  const met = new Set<string>()
  await fc.assert(
    fc.asyncProperty(shape, operator, async (shape, { calm, moves, lastRerun, rollbacks, aborts }) => {
      const world = new World(textOf(shape), { LIST: ITEMS.join('\n') })
      const look = () => holdAgainstJournal(world, shape.owes).forEach((name) => met.add(name))
      const ask = (what: string, aim = 0) => {
        const stepRuns = what === 'from' ? stepRunsOf(world.state) : currentSteps(world.state)
        return world.ask(what, stepRuns[aim % stepRuns.length]!.key, { reason: 'why' })
      }
      await ask('run')
      for (let left = calm; left > 0; left--) await world.end('passed')
      for (const { what, aim } of moves) {
        if (what === 'crash') world.crash()
        else if (what === 'passed' || what === 'failed') await world.end(what, aim)
        else if (!isFinished(world.state)) await ask(what, aim)
      }
      look()
      while (world.inFlight.length) await world.end('failed')
      if (lastRerun) await ask('rerun')
      while (world.inFlight.length) await world.end('passed')
      for (const outcome of rollbacks) {
        const { act } = openRollbacks(world.state)[0] ?? {}
        if (!act) break
        await world.ask('rollback', act.stepRun.key, { act: act.id })
        if (outcome === 'crash') world.crash()
        else await world.end(outcome)
      }
      if (aborts) await world.request({ type: 'abort', seen: world.state.seen })
      look()
    }),
    runsOf(60),
  )
  // The property would hold, emptily, of runs that never came to these.
  const words = ['rolled back', 'rollback failed', 'rollback unknown', 'left owing', 'reopened', 'running']
  expect([...met]).toEqual(
    expect.arrayContaining([...words, 'a rerun that was held', 'some passes folded', 'a mended failure']),
  )
})
