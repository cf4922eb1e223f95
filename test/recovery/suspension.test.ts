import fs from 'node:fs'
import { afterEach, expect, test, vi } from 'vitest'
import { AwakeClock } from '../../server/system/awake-clock.ts'
import { timeOfRun, timeOfStep } from '../../src/report/place.ts'
import { fold } from '../../src/run/fold/fold.ts'
import { startReader } from '../paste/reader.ts'
import { World } from '../run/world.ts'
import { book, fence, log, sh, step } from '../support/runbook.ts'
import { type Sandbox, sandbox } from '../support/sandbox.ts'

const AWAIT_GO = 'touch began; until test -e go; do sleep 0.05; done'
const linesIn = (box: Sandbox) => box.read('log')?.trim().split('\n') ?? []

/** The time that passes is the very thing that is tested. */
async function suspend(pids: number[], ms: number, meanwhile = () => {}) {
  const signal = (name: string) => {
    for (const pid of pids.filter((each) => each > 1)) {
      try {
        process.kill(pid, name)
      } catch {
        // A short command has ended since it was listed.
      }
    }
  }
  signal('SIGSTOP')
  meanwhile()
  const end = performance.now() + ms
  await expect.poll(() => performance.now(), { timeout: 2 * ms + 10_000 }).toBeGreaterThan(end)
  signal('SIGCONT')
}

async function runSuspended(cells: string[], ms: number) {
  const box = sandbox()
  box.write('book.mdx', book('', step('a', ...cells)))
  const { child, done } = box.start(['run', 'book.mdx', '--yes'])
  await expect.poll(() => box.read('began')).toBeDefined()
  await suspend([child.pid!], ms, () => box.write('go', ''))
  return { ...(await done), lines: linesIn(box) }
}

/** The reader's own shell is left running, and the cell's processes are stopped without its seeing it. */
async function pasteSuspended(reader: Awaited<ReturnType<typeof startReader>>, ms: number) {
  const { box } = reader
  const own = box.processes()
  const result = reader.next()
  await expect.poll(() => box.read('began')).toBeDefined()
  const started = box.processes().filter((pid) => !own.includes(pid))
  await suspend(started, ms, () => box.write('go', ''))
  return result
}

afterEach(() => void vi.restoreAllMocks())

test('stable starts again, and within does not run out', async () => {
  const check = sh('touch began; test -e go && echo after >> log || true', 'verify within=4s every=200ms stable=2s')
  const { exit, lines } = await runSuspended([check], 4500)
  expect(exit).toBe(0)
  expect(lines.length).toBeGreaterThan(3)
})

test('preconditions run again, and an action does not', async () => {
  const cells = [log('first'), sh('echo check >> log', 'verify'), sh(AWAIT_GO, 'verify'), log('second')]
  expect(await runSuspended(cells, 2500)).toMatchObject({ exit: 0, lines: ['first', 'check', 'check', 'second'] })
})

test('a cell that ended meanwhile has not timed out', async () => {
  expect(await runSuspended([sh(AWAIT_GO, 'timeout=2s')], 3000)).toMatchObject({ exit: 0 })
})

test('a sleep that moves only the wall clock is a suspension, and a clock that is set back is none', () => {
  const clock = new AwakeClock()
  const [wall, before] = [Date.now(), clock.now()]
  vi.spyOn(Date, 'now').mockReturnValue(wall - 3_600_000)
  expect(clock.suspensions).toBe(0)
  vi.spyOn(Date, 'now').mockReturnValue(wall + 3_600_000)
  expect(clock.suspensions).toBe(1)
  expect(clock.now() - before).toBeLessThan(60_000)
})

test('no duration is negative after the clock is set back', async () => {
  const world = new World(book('', step('a', sh('true'))))
  await world.ask('run', 'a')
  await world.end('passed')
  const state = fold(world.events.map((event, index) => ({ ...event, at: 1e6 - 1000 * index })))
  expect([timeOfRun(state, 0), timeOfStep(state, state.stepRuns.get('a')!, 0)]).toEqual([0, 0])
})

test.runIf(process.platform === 'linux').each([
  ['timeout=3s', `${AWAIT_GO}; echo after >> log`, 1],
  ['verify within=7s every=500ms stable=2s', 'touch began; test -e go && echo after >> log || true', 4],
])('pasted, a suspension does not count toward %s', async (options, code, leastTries) => {
  const reader = await startReader(book('', step('a', sh(code, options))))
  const { box } = reader
  expect(await pasteSuspended(reader, 7500)).toMatchObject({ outcome: 'passed' })
  expect(linesIn(box).length).toBeGreaterThanOrEqual(leastTries)
})

test.runIf(process.platform === 'linux')(
  'pasted, a suspension between a try and its pause is no evidence',
  async () => {
    const check = sh('echo ready; test ! -e go || echo after >> log', 'verify within=1m every=500ms stable=2s')
    const reader = await startReader(book('', step('a', check, fence('expect', 'ready'))))
    const { box } = reader
    // The driver looks for the awaited word with grep, once the try has ended.
    box.write('bin/grep', `#!/bin/sh\nif [ "$1" = -qwF ]; then cd ${box.work}; ${AWAIT_GO}; fi\ncommand -p grep "$@"\n`)
    fs.chmodSync(box.path('bin/grep'), 0o755)
    await reader.shell.passOn({ PATH: `${box.path('bin')}:${process.env.PATH}` })
    expect(await pasteSuspended(reader, 5000)).toMatchObject({ outcome: 'passed' })
    expect(linesIn(box).length).toBeGreaterThanOrEqual(3)
  },
)
