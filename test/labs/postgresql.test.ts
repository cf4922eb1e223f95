import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import type { ToolName } from '../../scripts/tools/table.ts'
import { hasSshd, type Sshd, startSshd } from '../remote/sshd.ts'
import { makeKey, sign } from '../support/approvers.ts'
import { hasTool } from '../support/tools.ts'
import { webhook } from '../support/webhook.ts'
import { Pair, PATIENTLY, type Server } from './postgresql/pair.ts'
import { failure, RUNBOOK, switchover } from './postgresql/switchover.ts'
import { addUnit, UNIT } from './postgresql/unit.ts'

vi.setConfig({ testTimeout: 300_000 })

const IN_RECOVERY = 'SELECT pg_is_in_recovery()'

describe.skipIf(!hasTool('postgresql') || !hasSshd())('the PostgreSQL switchover, on real servers', () => {
  let sshd: Sshd
  let pair: Pair
  beforeAll(async () => {
    sshd = await startSshd()
    pair = new Pair(sshd)
  })
  afterAll(() => sshd.stop())

  async function start({ tools, settings }: { tools?: ToolName[]; settings?: string[] } = {}) {
    onTestFinished(() => pair.stop())
    await pair.start(settings)
    return switchover(sshd, tools)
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
      const { exit, messages } = await run(pair.inputs(from, to))
      expect(exit, messages).toBe(0)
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
      const { box, sh } = await start({ tools: ['sops', 'age'] })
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
      expect(await pair.inRecovery()).toEqual(['t', 'f'])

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

  test('is handed off in mid-run, through a repository behind sshd', async () => {
    const { box, sh } = await start()
    const [primary, standby] = pair.servers
    sh(`ssh lab git init --quiet --bare team.git`)
    const [day, night] = ['day', 'night'].map((name) => ({
      ...{ STEPGATE_TEAM: 'lab:team.git', STEPGATE_OPERATOR: name },
      ...{ HOME: box.path(name), STEPGATE_HOME: box.path(`${name}/state`) },
    }))
    await box.run(['init', 'day/ops', '--from', 'postgresql-switchover'])
    await box.run(['init', 'night/checkout', '--from', 'postgresql-switchover'])
    box.write('inputs.json', JSON.stringify(pair.inputs(primary, standby)))
    const first = await box.json(
      ['run', `day/ops/${RUNBOOK}`, '--cwd', 'day/ops', '--inputs', 'inputs.json', '--yes'],
      day,
    )
    expect(first, first.stderr).toMatchObject({ exit: 3, steps: { stop: 'waiting' } })
    const { id } = first
    expect(await box.run(['handoff', id, '--to', 'night', '--note', 'The survey is done'], day)).toMatchObject({
      exit: 0,
    })
    const taken = await box.run(['take', id, '--cwd', 'night/checkout', '--files', `day/state/runs/${id}/files`], night)
    expect(taken, taken.stderr).toMatchObject({
      exit: 0,
      stdout: expect.stringMatching(/text is the same as .*night.checkout/),
    })
    expect((await box.run(['resume', id, '--yes', '--confirm-all'], day)).exit).toBe(2)
    const last = await box.json(['resume', id, '--yes', '--confirm-all'], night)
    expect([last.exit, await pair.inRecovery()], last.stderr).toEqual([0, ['t', 'f']])
    expect(last.summary.sharedLock).toEqual({ repository: 'lab:team.git' })
    expect((await box.run(['report', id, '--team'], day)).stdout).toMatch(
      /day: survey[^]*night: stop, promote[^]*The survey is done/,
    )
  })

  test('refuses swapped servers and an idle slot, promotes no standby that lacks a write, and rolls back', async () => {
    const { box, run, rollBack } = await start()
    const [primary, standby] = pair.servers
    const swapped = await run(pair.inputs(standby, primary))
    expect(swapped).toMatchObject({ steps: { survey: 'failed' }, messages: expect.stringContaining('in_recovery') })
    await box.run(['abort', swapped.id])

    await pair.sql(primary, "SELECT pg_create_physical_replication_slot('forgotten')")
    const { id, summary } = await run({ ...pair.inputs(primary, standby), CATCH_UP_WITHIN: '3s' })
    expect(summary.steps[0]).toMatchObject({ status: 'failed', symptoms: ['The primary has other replication slots'] })
    await pair.sql(primary, "SELECT pg_drop_replication_slot('forgotten')")

    await pair.sql(standby, 'SELECT pg_wal_replay_pause()')
    await pair.sql(primary, 'INSERT INTO writes VALUES (1)')
    expect(await box.json(['resume', id, '--yes', '--confirm-all', '--rerun'])).toMatchObject({
      steps: { stop: 'attested', promote: 'failed' },
      messages: expect.stringContaining('has_everything'),
    })
    expect(await pair.sql(standby, IN_RECOVERY)).toBe('t')

    const aborted = await rollBack(id)
    expect(aborted, aborted.stdout + aborted.stderr).toMatchObject({ exit: 0 })
    expect(await pair.sql(primary, 'INSERT INTO writes VALUES (2)')).toBe('INSERT 0 1')
    expect(await pair.sql(standby, 'SELECT count(*) FROM pg_replication_slots')).toBe('0')
  })

  test('keeps the rows of a late unlogged table, with a unit that sudo may only stop and start', async () => {
    const { box, run, rollBack } = await start()
    const [primary, standby] = pair.servers
    addUnit(sshd, pair, primary, ['stop', 'start'])
    const inputs = { ...pair.inputs(primary, standby), SERVICE: UNIT }
    const { id, steps } = await run(inputs, [])
    expect(steps).toMatchObject({ unlogged: 'passed', stop: 'waiting' })
    await pair.sql(primary, 'CREATE UNLOGGED TABLE carts AS SELECT generate_series(1, 1000)')
    expect(failure(await box.json(['resume', id, '--yes', '--confirm-all']))).toMatchObject({
      key: 'promote',
      symptoms: ['A new unlogged table would be emptied'],
    })
    expect(await rollBack(id)).toMatchObject({ exit: 0 })
    expect(await pair.sql(primary, 'SELECT count(*) FROM carts')).toBe('1000')

    await pair.sql(primary, 'ALTER TABLE carts SET LOGGED')
    await pair.inStep()
    const { exit, messages } = await run(inputs)
    expect(exit, messages).toBe(0)
    expect(await pair.inRecovery()).toEqual(['t', 'f'])
    for (const server of pair.servers) expect(await pair.sql(server, 'SELECT count(*) FROM carts')).toBe('1000')
  })

  test('brings back a primary whose configuration is elsewhere, once its recovery target is gone', async () => {
    const { box, run } = await start()
    const [primary, standby] = pair.servers
    const configuration = `${primary.data}/../postgresql.conf`
    await pair.alter(primary, { recovery_target_time: '2020-01-01 00:00:00+00', recovery_target_action: 'promote' })
    pair.onHost(`mv ${primary.data}/postgresql.conf ${configuration}`)
    await pair.restart(primary, `-c config_file=${configuration}`)
    const stopped = await run(pair.inputs(primary, standby))
    expect(failure(stopped)).toMatchObject({ key: 'host', symptoms: ['The primary would not come back as a standby'] })

    await pair.alter(primary, { recovery_target_time: undefined })
    const { exit, messages } = await box.json(['resume', stopped.id, '--yes', '--confirm-all', '--rerun'])
    expect(exit, messages).toBe(0)
    expect(await pair.inRecovery()).toEqual(['t', 'f'])
    expect(await pair.sql(primary, 'SHOW config_file')).toMatch(/server\.\w+\/postgresql\.conf$/)
  })

  test('keeps synchronous commit, and does not end until the new primary archives', async () => {
    // The command is the same on both servers, and fails where that file is.
    const settings = ["synchronous_standby_names='*'", 'archive_mode=on', "archive_command='test ! -e ../unmounted'"]
    const { box, run } = await start({ settings })
    const [primary, standby] = pair.servers
    pair.onHost(`touch ${standby.data}/../unmounted`)
    const stopped = await run({ ...pair.inputs(primary, standby), CATCH_UP_WITHIN: '10s' })
    expect(failure(stopped), stopped.messages).toMatchObject({
      key: 'backups',
      symptoms: ['The new primary cannot archive'],
    })
    expect(await pair.sql(standby, 'SELECT sync_state FROM pg_stat_replication')).toBe('sync')

    pair.onHost(`rm ${standby.data}/../unmounted`)
    await pair.sql(standby, 'SELECT pg_switch_wal()')
    expect(await box.json(['resume', stopped.id, '--yes', '--confirm-all', '--rerun'])).toMatchObject({ exit: 0 })
  })

  test('takes a failover slot over and back, and its subscriber gets each row once', async () => {
    const { box, run } = await start({
      settings: ['wal_level=logical', 'hot_standby_feedback=on', 'sync_replication_slots=on'],
    })
    const [first, second] = pair.servers
    const subscriber = await pair.addServer(['wal_retrieve_retry_interval=100ms'])
    const database = ({ conninfo }: Server) => `${conninfo} dbname=postgres`
    await pair.sql(first, 'CREATE PUBLICATION reports FOR TABLE writes')
    await pair.sql(subscriber, 'CREATE TABLE writes (n int)')
    await pair.sql(
      subscriber,
      `CREATE SUBSCRIPTION reports CONNECTION '${database(first)}' PUBLICATION reports WITH (failover, copy_data = false)`,
    )
    const written: number[] = []
    const write = (server: Server) =>
      pair.sql(server, `INSERT INTO writes VALUES (${written.push(written.length + 1)})`)
    const received = () => pair.sql(subscriber, 'SELECT n FROM writes ORDER BY n')
    const copies = (server: Server) =>
      pair.sql(server, 'SELECT slot_name FROM pg_replication_slots WHERE synced AND NOT temporary')

    for (const [from, to] of [
      [first, second],
      [second, first],
    ]) {
      // A copy lasts only once the subscriber has read past a record of the running transactions.
      const copiesAfterWrite = async () => {
        await write(from)
        await pair.sql(from, 'SELECT pg_log_standby_snapshot()')
        await pair.sql(to, 'SELECT pg_reload_conf()')
        return copies(to)
      }
      await expect.poll(copiesAfterWrite, PATIENTLY).toBe('reports')
      await expect.poll(received, PATIENTLY).toBe(written.join('\n'))
      const answers = ['stop', 'stop=lab', 'promote=promote'].flatMap((answer) => ['--confirm', answer])
      const { id, steps, messages } = await run({ ...pair.inputs(from, to), REPLICATION: database(to) }, answers)
      expect(steps, messages).toMatchObject({ slots: 'passed', write: 'passed', subscribers: 'waiting' })

      // The subscriber gets a row from before it was moved only if the slot has kept its place.
      await pair.sql(subscriber, 'ALTER SUBSCRIPTION reports DISABLE')
      const readers = () => pair.sql(from, 'SELECT count(*) FROM pg_stat_replication')
      await expect.poll(readers, PATIENTLY).toBe('0')
      await write(to)
      await pair.sql(
        subscriber,
        `ALTER SUBSCRIPTION reports CONNECTION '${database(to)}'; ALTER SUBSCRIPTION reports ENABLE`,
      )
      const resumed = await box.json(['resume', id, '--yes', '--confirm-all'])
      expect(resumed.exit, resumed.messages).toBe(0)
      await expect.poll(received, PATIENTLY).toBe(written.join('\n'))
    }
  })
})
