import fs from 'node:fs'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { sandbox } from '../support/sandbox.ts'
import { hasTool } from '../support/tools.ts'
import { fillQuota, INCIDENT_RUNBOOK, operatorEnv, QUOTA_BYTES } from './etcd/incident.ts'
import { Lab } from './etcd/lab.ts'
import { ROLL_LIMIT_MS } from './etcd/setting.ts'

vi.setConfig({ testTimeout: ROLL_LIMIT_MS })

const UNTIL_SETTLED = { timeout: 60_000, interval: 100 }

async function startIncident() {
  const lab = new Lab()
  onTestFinished(() => lab.stop())
  lab.cluster.quotaBytes = QUOTA_BYTES
  await lab.start()
  const { cluster } = lab
  const urls = cluster.members.map(({ url }) => url)

  async function run(endpoints = urls, env = {}) {
    const box = sandbox()
    const limits = { ANSWER_WITHIN: '2s', STABLE_FOR: '1ms', RETURN_WITHIN: '60s', QUOTA_BYTES: String(QUOTA_BYTES) }
    box.write(
      'inputs.json',
      JSON.stringify({ ...limits, ENDPOINTS: endpoints.join(), BACKUP_DIR: `${lab.folder}/backups` }),
    )
    const args = ['run', INCIDENT_RUNBOOK, '--yes', '--confirm-all', '--inputs', 'inputs.json']
    const { exit, summary } = await box.json(args, { ...operatorEnv(lab), ...env })
    const steps: { key: string; status: string; message?: string }[] = summary.steps
    return {
      exit,
      outcome: summary.outcome,
      cause: /CAUSE is "([\w-]+)/.exec(steps.find(({ key }) => key === 'cause')?.message ?? '')?.[1],
      failed: steps.find(({ status }) => status === 'failed')?.message,
      defragmented: steps.flatMap(
        ({ key, status }) => (status === 'passed' && /^defragment\[(.*)\]/.exec(key)?.[1]) || [],
      ),
    }
  }
  const alarms = async () => {
    const { alarms = [] } = await cluster.call(cluster.members[0], 'maintenance/alarm', { action: 'GET' })
    return [...new Set(alarms.map(({ alarm }: { alarm: string }) => alarm))].sort()
  }
  return { lab, cluster, urls, run, alarms }
}

const escalated = (cause: string) => ({ exit: 1, outcome: 'escalated', cause, failed: undefined, defragmented: [] })

describe.skipIf(!hasTool('etcd-old') || !hasTool('etcd-new'))('"etcd is unhealthy", on real members', () => {
  test('frees a full quota, the leader last, and then finds nothing wrong unless it is misdirected', async () => {
    const { lab, cluster, urls, run, alarms } = await startIncident()
    const [first, second, third] = urls
    await cluster.call(cluster.members[0], 'kv/put', { key: btoa('kept'), value: btoa('yes') })
    await fillQuota(lab)
    expect(await run()).toEqual({
      ...{ exit: 0, outcome: 'space-freed', cause: 'quota', failed: undefined },
      defragmented: [first, third, second],
    })
    expect(await alarms()).toEqual([])
    const all = await cluster.call(cluster.members[2], 'kv/range', { key: 'AA==', range_end: 'AA==', keys_only: true })
    expect(all.kvs.map(({ key }: { key: string }) => atob(key))).toEqual(['history', 'kept'])
    expect(fs.globSync(`${lab.folder}/backups/*`).map((file) => fs.statSync(file).mode & 0o777)).toEqual([0o600])

    expect(await run()).toMatchObject({ exit: 0, outcome: 'false-alarm' })
    expect(await run([first, second, third.replace(/\d+$/, '1')])).toEqual(escalated('wrong-endpoints'))
    expect(await run([first], { ETCDCTL_CERT: '', ETCDCTL_KEY: '' })).toEqual(escalated('unreachable'))
    expect(lab.changes).toEqual([])
  })

  test('starts the member that is down, and escalates a second cause and a lost quorum', async () => {
    const { lab, cluster, urls, run, alarms } = await startIncident()
    const [first, second, third] = cluster.members
    await third.stop('SIGKILL')
    await cluster.call(first, 'kv/put', { key: btoa('missed'), value: btoa('yes') })
    expect(await run(urls.slice(0, 2))).toEqual(escalated('wrong-endpoints'))
    expect(await run()).toMatchObject({ exit: 0, outcome: 'member-started', failed: undefined })
    expect(lab.changes).toEqual(['start node003'])
    expect(await cluster.call(third, 'kv/range', { key: btoa('missed'), serializable: true })).toMatchObject({
      count: '1',
    })

    await fillQuota(lab)
    const corrupt = { alarm: 'CORRUPT', memberID: (await cluster.status(third)).id }
    await cluster.call(first, 'maintenance/alarm', { ...corrupt, action: 'ACTIVATE' })
    expect(await run()).toEqual(escalated('corrupt'))
    expect(await alarms()).toEqual(['CORRUPT', 'NOSPACE'])
    await cluster.call(first, 'maintenance/alarm', { ...corrupt, action: 'DEACTIVATE' })
    await third.stop('SIGKILL')
    expect(await run()).toEqual(escalated('several'))

    await first.stop('SIGKILL')
    await expect
      .poll(async () => (await cluster.call(second, 'maintenance/status')).leader, UNTIL_SETTLED)
      .toBe(undefined)
    expect(await run()).toEqual(escalated('quorum-lost'))
    expect(lab.changes).toEqual(['start node003'])
  })
})
