import { createHash } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { checksumsOf } from '../../runbooks/lib/snapshot.mjs'
import { fieldsIn, readDryRun } from '../../runbooks/talos-upgrade/configs.mjs'
import { sandbox } from '../support/sandbox.ts'
import { checkOf, table } from './check-of.ts'

const RUNBOOK = 'talos-upgrade/index.mdx'

describe('nodes', () => {
  const nodes = (worker = 'Ready|<none>|v1.33.5|Talos (v1.11.6)') =>
    table(
      'NAME|STATUS|ROLES|VERSION|OS-IMAGE',
      ...['cp1', 'cp2'].map((name) => `${name}|Ready|control-plane|v1.33.5|Talos (v1.11.6)`),
      `w|${worker}`,
    )

  test('must be in service and on the same versions, and none at all pass no gate', () => {
    const check = checkOf(RUNBOOK, 'baseline', 'All nodes')
    expect(check(nodes())).toBe('passed')
    expect(check(nodes('Ready,SchedulingDisabled|<none>|v1.33.5|Talos (v1.11.6)'))).toContain('SchedulingDisabled')
    expect(check(nodes('Ready|<none>|v1.33.5|Talos (v1.12.6)'))).toContain('Not true: All nodes run the same')
    expect(check('')).not.toBe('passed')
  })

  test('and every API server must agree on their versions', () => {
    const check = checkOf(RUNBOOK, 'baseline', 'All API servers', { NODES: nodes() })
    const servers = (...tags: string[]) => table('NODE|IMAGE', ...tags.map((tag) => `cp|mirror:5000/server:${tag}`))
    expect(check(servers('v1.33.5', 'v1.33.5@sha256:00'))).toBe('passed')
    expect(check(servers('v1.33.5'))).toContain('Not true: Each control plane has an API server')
    expect(check(servers('v1.33.5', 'v1.33.50'))).toContain('Not true: All API servers')
  })

  test.each([
    [{}, 'passed'],
    [{ CONTROL_PLANES: '192.0.2.1' }, 'names each control plane'],
    [{ CONTROL_PLANES: '192.0.2.1\n192.0.2.1' }, 'names each control plane'],
    [{ CONTROL_PLANES: '192.0.2.1\n192.0.2.9' }, 'not the VIP'],
    [{ WORKER: '192.0.2.1' }, 'address of a worker'],
  ])('must be at the addresses that the run was given: %j', (change, verdict) => {
    const values = { NODES: nodes(), VIP: '192.0.2.9', CONTROL_PLANES: '192.0.2.2\n192.0.2.1', WORKER: '192.0.2.3' }
    const addresses = table('NAME|ADDRESSES', 'cp1|192.0.2.1,cp1', 'cp2|192.0.2.9,192.0.2.2', 'w|192.0.2.3')
    expect(checkOf(RUNBOOK, 'baseline', 'not the VIP', values)(addresses, change)).toContain(verdict)
  })
})

describe.each([
  [RUNBOOK, 'baseline', 'etcd'],
  ['talosctl-upgrade/index.mdx', 'etcd', 'verify'],
])("etcd's members in %s", (runbook, first, last) => {
  const members = (...rows: string[]) =>
    table('NODE|ID|LEARNER', ...rows.map((row) => (row.endsWith('true') ? row : `${row}|false`)))
  const MEMBERS = members('n1|b2', 'n1|a1', 'n2|a1', 'n2|b2')
  const check = checkOf(runbook, first, 'none is a learner', { CONTROL_PLANES: 'n1\nn2' })

  test('are those that every control plane reports, in any order, and stay so', () => {
    const again = checkOf(runbook, last, 'members of the baseline', { MEMBERS })
    expect([check(MEMBERS), again(members('n1|a1', 'n1|b2', 'n2|a1', 'n2|b2'))]).toEqual(['passed', 'passed'])
    expect(again(MEMBERS.replaceAll('b2', 'c3'))).toContain('Not true')
  })

  test.each([
    ['a header alone', members(), 'for "n1"'],
    ['a silent node', members('n1|a1', 'n1|b2'), 'for "n2"'],
    ['a learner', members('n1|a1', 'n1|b2|true', 'n2|a1', 'n2|b2'), 'none is a learner'],
    ['a member too many', members('n1|a1', 'n1|b2', 'n1|c3'), 'one etcd member for each'],
    ['two views', members('n1|a1', 'n1|b2', 'n2|a1', 'n2|c3'), 'the same etcd members'],
  ])('are refused for %s', (_, text, reason) => expect(check(text)).toContain(reason))
})

describe('a dry run', () => {
  const report = (diff: string, how = 'without') =>
    `Dry run summary:\nApplied configuration ${how} a reboot (skipped in dry-run).\nConfig diff:\n\n${diff}\n`
  const SWAP = '--- a\n+++ b\n@@ -1,2 +1,2 @@\n     token: hush\n-        image: ours:v1\n+        image: ours:v2'
  const read = (stderr: string) => readDryRun({ ok: true, stderr })
  const check = checkOf(RUNBOOK, 'dry-run-nodes', 'would reboot', { INSTALLER: 'ours', TALOS: '2' })

  test.each([
    ['no change', report('No changes.'), 'passed'],
    ['the planned image', report(SWAP), 'passed'],
    ['the image of a document', report('-image: ours:v1\n+image: ours:v2'), 'passed'],
    ['a reboot', report(SWAP, 'with'), 'would reboot'],
    ['another image', report(SWAP.replace(':v2', ':v3')), 'nothing but the installer'],
    ['an image that only goes', report('-        image: ours:v1'), 'nothing but the installer'],
  ])('is judged with %s', (_, text, verdict) => expect(check({ isSent: true, ...read(text) })).toContain(verdict))

  test.each(['', report('')])('needs a summary and a diff: %j', (text) => {
    expect(() => read(text)).toThrow('no dry-run summary')
  })

  test('names another change, but not its value', () => {
    expect(read(report(`${SWAP}\n+    key: hush\n+      hush`)).added).toEqual([
      'image: ours:v2',
      'key: (not shown)',
      ' (not shown)',
    ])
    expect(() => readDryRun({ ok: false, stderr: report(SWAP) })).toThrow(/dry-run\)\.\n$/)
  })
})

describe('a backup', () => {
  test('of the secrets needs every key, the one that encrypts etcd included', () => {
    const check = checkOf(RUNBOOK, 'secrets', 'certificate authority')
    const whole = [
      ...['cluster.id', 'cluster.secret', 'secrets.bootstraptoken', 'secrets.aescbcencryptionsecret'],
      ...['trustdinfo.token', 'certs.k8sserviceaccount.key'],
      ...['etcd', 'k8s', 'k8saggregator', 'os'].flatMap((ca) => [`certs.${ca}.crt`, `certs.${ca}.key`]),
    ]
    expect(check(whole)).toBe('passed')
    for (const lost of whole) expect(check(whole.filter((name) => name !== lost))).toContain('Not true')
    expect(() => fieldsIn('key: "hush')).toThrow(/^Expected YAML, and found text that is not\.$/)
  })

  test('of etcd must end in its own checksum', async () => {
    const box = sandbox()
    const check = async (...parts: Buffer[]) => {
      box.write('etcd.db', Buffer.concat(parts))
      return checkOf(RUNBOOK, 'snapshot', 'checksum')(await checksumsOf(box.path('etcd.db')))
    }
    const sum = (data: Buffer) => createHash('sha256').update(data).digest()
    const [data, nothing] = [Buffer.alloc(1024, 1), Buffer.alloc(0)]
    expect(await check(data, sum(data))).toBe('passed')
    for (const parts of [[data], [Buffer.alloc(1024, 2), sum(data)]])
      expect(await check(...parts)).toContain('Not true')
    for (const part of [nothing, sum(nothing)]) await expect(check(part)).rejects.toThrow('too short')
  })
})
