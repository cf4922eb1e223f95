import { describe, expect, test } from 'vitest'
import { answerTo } from '../../runbooks/nixos-to-talos-rebuild/atlantis.mjs'
import { checkOf, table } from './check-of.ts'

const RECORD = JSON.stringify({
  flux: ['kustomization a apps'],
  releases: { 'a/web': '1.0.0' },
  databases: ['a/db'],
  identity: { issuer: 'https://issuer.example', keyIds: ['a', 'b'] },
})

const rebuild = (file: string, step: string, words: string, values = {}) =>
  checkOf(`nixos-to-talos-rebuild/${file}.mdx`, step, words, { RECORD, CONSOLE_NAMESPACES: '', ...values })

describe.each([
  ['cilium-and-flux', 'flux'],
  ['restore', 'resume'],
  ['verify', 'workloads'],
])('Flux, in %s,', (file, step) => {
  test.each([
    ['is Ready', 'apps|<none>|2|2|True', 'passed'],
    ['is not there yet', 'other|<none>|2|2|True', 'is there, and not suspended'],
    ['is suspended with its last Ready', 'apps|true|2|2|True', 'is there, and not suspended'],
    ['was Ready before it was resumed', 'apps|false|3|2|True', 'since it last changed'],
    ['has no status', 'apps|<none>|1|<none>|<none>', 'is Ready'],
  ])('is judged when an object %s', (_, row, verdict) => {
    const rows = [row, 'old|true|1|1|False'].map((each) => `${each}|a|Kustomization`)
    const objects = table('NAME|SUSPENDED|GENERATION|SEEN|READY|NAMESPACE|KIND', ...rows)
    expect(rebuild(file, step, 'All that Flux ran')(objects)).toContain(verdict)
  })
})

test('each release must be back at the version in the record', () => {
  const check = (row: string) => rebuild('restore', 'releases', 'Every release')(table('NAME|NAMESPACE|CHART', row))
  expect(check('web|a|1.0.0')).toBe('passed')
  for (const row of ['web|a|2.0.0', 'web|b|1.0.0']) expect(check(row)).toContain('for "a/web"')
})

describe('backups', () => {
  const copies = (...rows: string[]) => table('CLAIM|NAMESPACE|POD|VOLUME|PHASE', ...rows)
  const SAVED = copies('x|a|pod|one|Completed', 'y|a|pod|two|Completed')
  const values = { PHASE: 'Completed', CLAIMS: 'a/x\na/y', SAVED }

  test('count only when the job and the copy of each claim are Completed', () => {
    const check = rebuild('freeze', 'volumes', 'every claim', values)
    expect(check(SAVED)).toBe('passed')
    expect(check(SAVED, { PHASE: 'PartiallyFailed' })).toContain('PartiallyFailed')
    expect(check(SAVED.replace('Completed', 'Failed'))).toContain('for "a/x"')
    expect(check(SAVED, { CLAIMS: 'b/x' })).toContain('for "b/x"')
  })

  test('are not restored when only one volume of a pod was written', () => {
    const check = rebuild('restore', 'volumes', 'every claim', values)
    expect(check(SAVED)).toBe('passed')
    expect(check(copies('x|a|pod|one|Completed'))).toContain('Not true: Data was restored to every claim')
  })

  test.each([
    ['db|a|map[source:old]|True|True', 'passed'],
    ['db|a|map[source:old]|True|False', 'archives'],
    ['db|a|<none>|True|True', 'rather than created empty'],
    ['db|b|map[source:old]|True|True', 'Every database is there'],
  ])('of a database are recovered only once it is there and archives again: %s', (row, verdict) => {
    const databases = table('NAME|NAMESPACE|RECOVERY|READY|ARCHIVING', row)
    expect(rebuild('restore', 'databases', 'archives')(databases)).toContain(verdict)
  })
})

describe('health', () => {
  test('needs a node at each whole address, at both versions', () => {
    const values = { CONTROL_PLANE: '192.0.2.11', WORKERS: '', PROVISIONED_WORKERS: '' }
    const check = rebuild('verify', 'nodes', 'registered', {
      ...values,
      TALOS_VERSION: '1.12.6',
      KUBERNETES_VERSION: '1.34.3',
    })
    const nodes = table(
      'NAME|ADDRESSES|CORDONED|READY|TALOS|KUBELET',
      'n1|192.0.2.11,n1|<none>|True|Talos (v1.12.6)|v1.34.3',
    )
    expect(check(nodes)).toBe('passed')
    expect(check(nodes, { CONTROL_PLANE: '192.0.2.1' })).toContain('Not true: Every node has registered')
    expect(check(nodes, { TALOS_VERSION: '1.12.5' })).toContain('1.12.6')
    expect(check(nodes, { KUBERNETES_VERSION: '1.34.2' })).toContain('1.34.3')
  })

  test('needs BGP sessions, all of them established', () => {
    const check = (...rows: string[]) =>
      rebuild('cilium-and-flux', 'bgp', 'established')(table('NAME|SESSIONS', ...rows))
    expect(check('n1|established,established')).toBe('passed')
    expect(check()).toContain('is empty')
    for (const row of ['n1|<none>', 'n1|established,active']) expect(check(row)).toContain('Not true')
  })

  test("is spoilt by a crash-looping pod or by none, but not by a Job's finished ones", () => {
    const check = (...rows: string[]) =>
      rebuild('verify', 'workloads', 'Every pod')(table('NAME|JOB|PHASE|READY', ...rows))
    expect(check('a|job|Succeeded|False', 'b|job|Failed|False')).toBe('passed')
    expect(check('web|<none>|Running|False')).toContain('for "web"')
    expect(check()).toContain('is empty')
  })
})

test('the identity has changed if any key is one that the old cluster did not publish', () => {
  const check = (...ids: string[]) =>
    rebuild(
      'verify',
      'identity',
      'issuer',
    )(`{"issuer":"https://issuer.example"}${JSON.stringify({ keys: ids.map((kid) => ({ kid })) })}`)
  expect(check('a')).toBe('passed')
  expect(check('a', 'c')).toContain('Not true: Every signing key')
  expect(check()).toContain('is empty')
})

describe("Atlantis's answer", () => {
  const ASK = 'atlantis plan'
  const EMPTY = 'Ran Plan for dir: `talos`\nNo changes.'

  test.each([
    ['follows the request', [ASK, 'Looks good', EMPTY], 'passed'],
    ['is older than the latest request', [ASK, EMPTY, ASK], 'has answered for this root'],
    ['is about another root', [ASK, EMPTY.replace('talos', 'talos-2')], 'has answered for this root'],
    ['is only quoted by a person', [ASK, `> ${EMPTY}`], 'has answered for this root'],
    ['has changes in another project', [ASK, `${EMPTY}\nPlan: 1 to add`], 'Its plan is empty'],
    ['is an error', [ASK, 'Ran Plan for dir: `talos`\n**Plan Error**'], 'has not failed'],
  ])('is judged when it %s', (_, bodies, verdict) => {
    const answer = answerTo(
      bodies.map((body) => ({ body })),
      ASK,
    )
    expect(rebuild('add-node', 'replan', 'Atlantis', { TALOS_ROOT: 'talos' })(answer)).toContain(verdict)
  })

  test('to an apply must say that it is complete', () => {
    const check = rebuild('add-node', 'gateway', 'Atlantis', { GATEWAY_ROOT: 'gateway' })
    expect(check('Ran Apply for dir: `gateway`')).toContain('Not true: The apply is complete')
  })
})

test.each([
  ['old', 'passed'],
  ['new', 'a folder of their own'],
  ['ol', 'a folder of their own'],
  ['other', 'has taken a snapshot since'],
])('the purge of the folder "%s" is judged by the newest snapshots', (OLD_HOSTNAME, verdict) => {
  const files = ['old', 'new', 'other'].map((name, n) => ({
    Path: `${name}/a.db`,
    Size: 1,
    ModTime: `2026-01-0${n + 1}T00:00:00Z`,
  }))
  const check = rebuild('purge-snapshots', 'first-snapshot', 'Talos', { OLD_HOSTNAME, NEW_SNAPSHOT_FOLDER: 'new' })
  expect(check(files)).toContain(verdict)
})
