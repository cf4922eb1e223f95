import path from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import type { ToolName } from '../../scripts/tools/table.ts'
import { hasSshd, type Sshd, startSshd } from '../remote/sshd.ts'
import { makeKey, sign } from '../support/approvers.ts'
import { hasTool } from '../support/tools.ts'
import { webhook } from '../support/webhook.ts'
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

  async function start(tools: ToolName[] = []) {
    onTestFinished(() => pair.stop())
    await pair.start()
    const { box, run, sh } = bench(['postgresql', ...tools])
    box.env.PATH = [path.join(sshd.root, 'bin'), box.env.PATH].join(path.delimiter)
    return { box, run, sh }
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
      expect({ exit, messages }).toEqual({ exit: 0, messages: 'Runs only when NEEDS_APPROVAL is true.' })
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

  test.skipIf(!(['sops', 'age', 'jq', 'curl'] as const).every(hasTool))(
    'is done by two people, with a SOPS secret and a webhook',
    async () => {
      const { box, sh } = await start(['sops', 'age'])
      const [primary, standby] = pair.servers
      const { posts, env } = await webhook()
      Object.assign(box.env, env, { SOPS_AGE_KEY_FILE: box.path('age.key') })
      await pair.addUser('operator', 'tr1cky-capstan')
      sh(`age-keygen -o age.key; git config --global user.email operator@example.test
      echo 'password: tr1cky-capstan' >secrets.yaml; sops encrypt --age "$(age-keygen -y age.key)" --in-place secrets.yaml`)
      await box.run(['init', '--from', 'postgresql-switchover'])
      box.write(RUNBOOK, box.read(RUNBOOK)!.replace(/^ {2}# (PGPASSWORD:| {2}\w)/gm, '  $1'))
      box.write('postgresql-switchover/approvers', makeKey(box, 'operator') + makeKey(box, 'reviewer'))
      const [PRIMARY, STANDBY] = pair.servers.map(({ conninfo }) =>
        conninfo.replace('user=postgres', 'user=operator dbname=postgres'),
      )
      await expect(pair.sql({ conninfo: `${PRIMARY} password=wrong` }, 'SELECT 1')).rejects.toThrow('password')
      box.write('inputs.json', JSON.stringify({ ...pair.inputs(primary, standby), PRIMARY, STANDBY }))

      const flags = ['--yes', '--confirm-all']
      const { id, ...waiting } = await box.json([
        'run',
        RUNBOOK,
        '--preset',
        'production',
        '--inputs',
        'inputs.json',
        ...flags,
      ])
      expect(waiting, waiting.stderr).toMatchObject({ exit: 3, steps: { approve: 'waiting', stop: 'locked' } })
      expect((await box.run(['resume', id, ...flags, ...(await sign(box, id, 'operator'))])).stderr).toContain(
        'started this run',
      )
      expect((await box.run(['resume', id, ...flags, ...(await sign(box, id, 'reviewer'))])).exit).toBe(0)
      expect([await pair.sql(primary, IN_RECOVERY), await pair.sql(standby, IN_RECOVERY)]).toEqual(['t', 'f'])

      const { stdout: report } = await box.run(['report', id])
      for (const words of [
        /\[production\]/,
        /Step approve, by reviewer\\?@example/,
        /Writes to lab may stop/,
        /BEGIN SSH SIGNATURE/,
      ])
        expect(report).toMatch(words)
      expect(posts.map((post) => /: (\w+)\./.exec(post)?.[1])).toEqual(['started', 'waiting', 'passed'])
      expect(sh(`grep -rl tr1cky-capstan '${box.home}' || true`) + report + posts).not.toMatch(/tr1cky-capstan|^\//)
    },
  )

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
