import { expect, test } from 'vitest'
import { book, sh, step } from '../support/runbook.ts'
import { sandbox } from '../support/sandbox.ts'

const GATED = book('inputs:\n  SITE: {}', step('gate', sh('test "$SITE" = west', 'verify')))

async function twoRuns() {
  const box = sandbox()
  const west = (await box.runText(GATED, ['--input', 'SITE=west'])).id
  const east = (await box.runText(GATED, ['--input', 'SITE=east'])).id
  return { box, west, east }
}

test('a run is named by last, a beginning or an end, and a name that fits two is refused with both', async () => {
  const { box, west, east } = await twoRuns()
  const reported = async (name: string) => JSON.parse((await box.run(['report', name, '--format', 'json'])).stdout).run
  expect(await Promise.all(['last', west.slice(0, -1), west.slice(-4)].map(reported))).toEqual([east, west, west])
  const refused = await box.run(['abort', west.slice(0, 2)])
  expect(refused).toMatchObject({ exit: 2, stderr: expect.stringContaining(west) })
  expect(refused.stderr).toContain(east)
  expect((await box.run(['abort', ''])).exit).toBe(2)
  expect((await box.json(['abort', 'last'])).summary).toMatchObject({ run: east, status: 'aborted' })
})

test('runs are filtered by word, runbook, status, value and date', async () => {
  const { box, west, east } = await twoRuns()
  const listed = async (...args: string[]) =>
    (await box.json(['runs', ...args])).summary.map(({ run }: { run: string }) => run)
  expect(await listed('EAST')).toEqual([east])
  expect(await listed('--status', 'passed')).toEqual([west])
  expect(await listed('--value', 'SITE=west', '--since', '1d', '--runbook', 'book.mdx')).toEqual([west])
  expect(await listed('--value', 'SITE=wes')).toEqual([])
  expect(await listed('--until', '2020-01-01')).toEqual([])
  expect(await box.run(['runs', '--since', '2026-02-30'])).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('a day'),
  })
})
