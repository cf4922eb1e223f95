// What the switchover must refuse while the primary is still up. No run here is confirmed, so the tests share one pair of servers,
// and each takes back what it has changed.
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { hasSshd, type Sshd, startSshd } from '../remote/sshd.ts'
import { hasTool } from '../support/tools.ts'
import { Pair, PATIENTLY, type Server } from './postgresql/pair.ts'
import { failure, switchover } from './postgresql/switchover.ts'
import { addUnit, UNIT } from './postgresql/unit.ts'

vi.setConfig({ testTimeout: 300_000 })

describe.skipIf(!hasTool('postgresql') || !hasSshd())('the PostgreSQL switchover stops early, on real servers', () => {
  let sshd: Sshd
  let pair: Pair
  let primary: Server
  let standby: Server
  beforeAll(async () => {
    sshd = await startSshd()
    pair = new Pair(sshd)
    await pair.start(['wal_level=logical', 'archive_mode=on', 'archive_command=true'])
    ;[primary, standby] = pair.servers
  })
  afterAll(() => (pair.stop(), sshd.stop()))

  async function attempt(inputs: Record<string, string> = {}) {
    await pair.inStep()
    const { run, rollBack } = switchover(sshd)
    const result = await run({ ...pair.inputs(primary, standby), ...inputs }, [])
    if (result.steps.prepare !== 'locked') expect(await rollBack(result.id)).toMatchObject({ exit: 0 })
    return result
  }

  async function expectStop(key: string, says: string, remedy: string, inputs?: Record<string, string>) {
    const result = await attempt(inputs)
    expect(failure(result), result.messages).toMatchObject({ key, symptoms: [remedy] })
    expect(result.messages + result.stderr).toContain(says)
  }

  async function expectReady(inputs?: Record<string, string>) {
    const { steps, messages } = await attempt(inputs)
    expect(steps, messages).toMatchObject({ prepare: 'passed', stop: 'waiting' })
  }

  function set(server: Server, settings: Record<string, string>) {
    onTestFinished(() => pair.alter(server, Object.fromEntries(Object.keys(settings).map((name) => [name, undefined]))))
    return pair.alter(server, settings)
  }

  function restart(server: Server, options: string) {
    onTestFinished(() => pair.restart(server))
    return pair.restart(server, options)
  }

  function change(sql: string, undo: string) {
    onTestFinished(async () => void (await pair.sql(primary, undo)))
    return pair.sql(primary, sql)
  }

  /** Adds a line to a file of the data directory, and does not reload. */
  function append({ data }: Server, file: string, line: string) {
    onTestFinished(() => void pair.onHost(`sed -i '$d' ${data}/${file}`))
    pair.onHost(`echo "${line}" >> ${data}/${file}`)
  }

  test('at unlogged tables and sequences in any database, until each is named', async () => {
    await change(`CREATE DATABASE "Bo's shop"`, `DROP DATABASE "Bo's shop"`)
    const shop = { conninfo: `${primary.conninfo} dbname='Bo\\'s shop'` }
    await pair.sql(shop, 'CREATE UNLOGGED TABLE carts (n serial)')
    const [table, sequence] = [`"Bo's shop".public.carts`, `"Bo's shop".public.carts_n_seq`]
    const remedy = 'Unlogged tables would be emptied'
    await expectStop('unlogged', 'public.carts,', remedy)
    await expectStop('unlogged', 'carts_n_seq', remedy, { MAY_BE_EMPTIED: table })
    await expectReady({ MAY_BE_EMPTIED: `${table}\n${sequence}` })
  })

  test('at a database that cannot be searched', async () => {
    await change('CREATE DATABASE closed ALLOW_CONNECTIONS false', 'DROP DATABASE closed')
    await expectStop('unlogged', '"closed"', 'A database cannot be searched')
  })

  test.for([
    "recovery_target_time='2020-01-01 00:00:00+00'",
    "recovery_target_name='before'",
    'recovery_target_timeline=current',
    'recovery_min_apply_delay=5',
    'hot_standby=off',
  ])('at %s in a file that the primary has not read yet', async (line) => {
    append(primary, 'postgresql.conf', 'recovery_target_action=promote')
    append(primary, 'postgresql.conf', line)
    await expectStop('host', line.replaceAll("'", ''), 'The primary would not come back as a standby')
  })

  test('at a recovery target on the standby', async () => {
    await restart(standby, '-c recovery_target_name=before')
    await expectStop('survey', 'recovery_targets', 'The standby has a recovery target')
  })

  test('where REPLICATION names the primary, even a read-only one', async () => {
    const remedy = 'REPLICATION leads to the wrong server'
    const inputs = { REPLICATION: primary.conninfo }
    await expectStop('host', 'REPLICATION leads to a standby', remedy, inputs)
    await set(primary, { default_transaction_read_only: 'on' })
    await expectStop('host', 'REPLICATION leads to a standby', remedy, {
      ...inputs,
      MAY_DIFFER: 'default_transaction_read_only',
    })
  })

  test('where REPLICATION names another standby', async () => {
    const third = await pair.addStandby(standby)
    onTestFinished(() => pair.stop([third]))
    await expectStop('prepare', '42710', 'REPLICATION leads to another standby', { REPLICATION: third.conninfo })
  })

  test('where only the primary archives and commits synchronously, until that is meant', async () => {
    await restart(standby, '-c archive_mode=off')
    await set(primary, { synchronous_standby_names: '*' })
    await expectStop('settings', 'archive_command, archive_mode, synchronous_standby_names', 'The settings differ')
    await expectReady({ MAY_DIFFER: 'archive_command\narchive_mode\nsynchronous_standby_names' })
  })

  test('where the standby would turn away a client of the primary', async () => {
    append(primary, 'pg_hba.conf', 'host shop app 127.0.0.2/32 scram-sha-256')
    await expectStop('settings', 'pg_hba.conf', 'The settings differ')
  })

  test('where the new primary would wait for a standby of another name', async () => {
    await set(primary, { synchronous_standby_names: 'walreceiver' })
    await set(standby, { synchronous_standby_names: 'FIRST 1 (db_1, db_3)' })
    await expectStop('settings', 'can_commit', 'The new primary would wait for ever')
    await expectReady({ REPLICATION: `${standby.conninfo} application_name=db_1` })
  })

  test('at a change that would keep the primary from starting', async () => {
    append(primary, 'postgresql.conf', 'shared_preload_libraries=missing')
    await expectStop('settings', 'shared_preload_libraries', "A change is waiting for the primary's restart")
    append(primary, 'pg_hba.conf', 'host all')
    await expectStop('survey', 'bad_hba_lines', "The primary's pg_hba.conf has an error")
  })

  test("where the primary's options would win over REPLICATION", async () => {
    await restart(primary, '-c primary_slot_name=earlier')
    await expectStop('survey', 'upstream_options', "The primary's command line says whom to follow")
  })

  test('where pg_ctl could not start the primary in the same way', async () => {
    onTestFinished(() => pair.restart(primary))
    pair.onHost(`cd ${primary.data}/..; pg_ctl stop --pgdata data; pg_ctl start --pgdata data --log data.log`)
    await expectStop('host', 'could not access', 'The primary would not come back as a standby')
  })

  test("while the primary's archiving fails", async () => {
    const failing = 'SELECT last_failed_time > coalesce(last_archived_time, $$-infinity$$) FROM pg_stat_archiver'
    onTestFinished(async () => {
      await pair.restart(primary)
      await expect.poll(() => pair.sql(primary, failing), PATIENTLY).toBe('f')
    })
    await set(primary, { archive_command: 'false' })
    await pair.sql(primary, 'INSERT INTO writes VALUES (1); SELECT pg_switch_wal()')
    await expect.poll(() => pair.sql(primary, failing), PATIENTLY).toBe('t')
    await expectStop('survey', 'failing_archivers', "The primary's archiving fails")
  })

  const addLogicalSlot = (failover: boolean) =>
    change(
      `SELECT pg_create_logical_replication_slot('reports', 'pgoutput', failover => ${failover})`,
      "SELECT pg_drop_replication_slot('reports')",
    )

  test('at a logical slot without failover', async () => {
    await addLogicalSlot(false)
    await expectStop('survey', 'other_slots', 'The primary has other replication slots')
  })

  test('at a failover slot that the standby does not copy', async () => {
    await addLogicalSlot(true)
    await expectStop('slots', 'is_copied', 'The failover slots would not move', { CATCH_UP_WITHIN: '1s' })
  })

  test.for([
    ['start', 'sudo does not allow'],
    ['stop', 'a password is required'],
  ])('where sudo allows only %s', async ([verb, says]) => {
    addUnit(sshd, pair, primary, [verb])
    await expectStop('prepare', says, 'The login may not stop and start the unit', { SERVICE: UNIT })
  })

  test("at a unit that is not the server's own", async () => {
    addUnit(sshd, pair, primary, ['stop', 'start'])
    await expectStop('host', 'SERVICE is the unit', "The unit is not this server's", { SERVICE: 'postgresql' })
  })
})
