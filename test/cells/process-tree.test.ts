import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { processesOfCell } from '../../server/processes/process-tree.ts'

const row = (pid: number, parent: number, group: number, session: number) => ({
  pid,
  parent,
  group,
  session: String(session),
  started: `t${pid}`,
})
const TABLE = [
  row(1, 0, 1, 1),
  row(2, 0, 0, 0),
  row(50, 1, 50, 50), // The runner.
  row(100, 50, 100, 100), // The supervisor.
  row(110, 1, 105, 100), // An earlier cell's background job.
  row(119, 100, 119, 100), // The leader of the cell's group.
  row(120, 119, 119, 100), // The cell.
  row(121, 120, 121, 121), // Its child, under setsid.
  row(122, 121, 121, 121),
  row(123, 1, 119, 100), // Its orphan, under nohup.
  row(200, 1, 200, 200), // Somebody else.
]
const CELL = { leader: 100, session: '100', group: 119 }
const pids = (...args: Parameters<typeof processesOfCell>) =>
  processesOfCell(...args)
    .map(({ pid }) => pid)
    .sort()

test('a cell is its group and their descendants, and not an earlier cell’s job', () => {
  expect(pids(TABLE, CELL)).toEqual([120, 121, 122, 123])
})

test.each([0, 1, -1, NaN, 1.5, 100, 200])('a walk from the id %d finds nobody', (group) => {
  expect(pids(TABLE, { ...CELL, group })).toEqual([])
})

test.each([0, 1, NaN, 999])('a session led by %d has no cells', (leader) => {
  expect(pids(TABLE, { leader, session: String(leader), group: 119 })).toEqual([])
})

test('a child seen earlier is still found once its parent has gone, but not a stranger with its id', () => {
  const later = [
    row(1, 0, 1, 1),
    row(100, 50, 100, 100),
    row(121, 1, 121, 121),
    { ...row(122, 1, 122, 122), started: 'later' },
  ]
  expect(pids(later, CELL, processesOfCell(TABLE, CELL))).toEqual([121])
})

test('whatever the table holds, every victim descends from a member of the cell’s session', async () => {
  const id = fc.nat(12)
  const table = fc.uniqueArray(fc.tuple(id, id, id, id), { selector: ([pid]) => pid, minLength: 8 })
  await fc.assert(
    fc.property(table, id, id, (tuples, leader, group) => {
      const victims = processesOfCell(
        tuples.map((tuple) => row(...tuple)),
        { leader, session: String(leader), group },
      )
      for (const victim of victims) {
        expect(victim.pid > 1 && victim.pid !== leader).toBe(true)
        expect(victim.session === String(leader) || victims.some((other) => other.pid === victim.parent)).toBe(true)
      }
    }),
    { seed: 1, numRuns: 20_000 },
  )
})
