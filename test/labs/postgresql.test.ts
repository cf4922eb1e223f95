import path from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { hasSshd, type Sshd, startSshd } from '../remote/sshd.ts'
import { hasTool } from '../support/tools.ts'
import { bench } from './bench.ts'
import { Pair } from './postgresql/pair.ts'

vi.setConfig({ testTimeout: 300_000 })

const RUNBOOK = 'postgresql-switchover/index.mdx'
const IN_RECOVERY = 'SELECT pg_is_in_recovery()'

describe.skipIf(!hasTool('postgresql') || !hasSshd())('the PostgreSQL switchover, on real servers', () => {
  let sshd: Sshd
  let pair: Pair
  beforeAll(async () => {
    sshd = await startSshd()
    pair = new Pair(sshd)
  })
  afterAll(() => sshd.stop())

  async function start() {
    onTestFinished(() => pair.stop())
    await pair.start()
    const { box, run } = bench(['postgresql'])
    box.env.PATH = [path.join(sshd.root, 'bin'), box.env.PATH].join(path.delimiter)
    return { box, run }
  }

  test('goes over and back under writes, loses none, and leaves no idle slot', async () => {
    const { run } = await start()
    const [first, second] = pair.servers
    const stopWriter = pair.startWriter()
    onTestFinished(async () => void (await stopWriter()))
    for (const [from, to] of [
      [first, second],
      [second, first],
    ]) {
      const { exit, messages } = await run(RUNBOOK, pair.inputs(from, to))
      expect({ exit, messages }).toEqual({ exit: 0, messages: '' })
      expect([await pair.sql(from, IN_RECOVERY), await pair.sql(to, IN_RECOVERY)]).toEqual(['t', 'f'])
      expect(await pair.sql(from, 'SELECT count(*) FROM pg_replication_slots')).toBe('0')
    }
    const acknowledged = await stopWriter()
    expect(acknowledged.length).toBeGreaterThan(20)
    for (const server of pair.servers) {
      const lost = async () => {
        const held = new Set((await pair.sql(server, 'SELECT n FROM writes')).split('\n'))
        return acknowledged.filter((n) => !held.has(n))
      }
      await expect.poll(lost).toEqual([])
    }
  })

  test('refuses swapped servers and an idle slot, promotes no standby that lacks a write, and rolls back', async () => {
    const { box, run } = await start()
    const [primary, standby] = pair.servers
    const swapped = await run(RUNBOOK, pair.inputs(standby, primary))
    expect(swapped).toMatchObject({ steps: { survey: 'failed' }, messages: expect.stringContaining('in_recovery') })
    await box.run(['abort', swapped.id])

    await pair.sql(primary, "SELECT pg_create_physical_replication_slot('forgotten')")
    const { id, summary } = await run(RUNBOOK, { ...pair.inputs(primary, standby), CATCH_UP_WITHIN: '3s' })
    expect(summary.steps[0]).toMatchObject({ status: 'failed', symptoms: ['The primary has other replication slots'] })
    await pair.sql(primary, "SELECT pg_drop_replication_slot('forgotten')")

    await pair.sql(standby, 'SELECT pg_wal_replay_pause()')
    await pair.sql(primary, 'INSERT INTO writes VALUES (1)')
    expect(await box.json(['resume', id, '--yes', '--confirm-all', '--rerun'])).toMatchObject({
      steps: { stop: 'attested', promote: 'failed' },
      messages: expect.stringContaining('has_everything'),
    })
    expect(await pair.sql(standby, IN_RECOVERY)).toBe('t')

    const aborted = await box.run(['abort', id, '--rollback', '--yes', '--reason', 'The standby is behind.'])
    expect(aborted, aborted.stdout + aborted.stderr).toMatchObject({ exit: 0 })
    expect(await pair.sql(primary, 'INSERT INTO writes VALUES (2)')).toBe('INSERT 0 1')
    expect(await pair.sql(standby, 'SELECT count(*) FROM pg_replication_slots')).toBe('0')
  })
})
