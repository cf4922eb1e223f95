import { describe, expect, test } from 'vitest'
import { imagesIn, summariseCluster } from '../../runbooks/typhoon-cluster/module.mjs'
import { checkOf } from './check-of.ts'

const RUNBOOK = 'typhoon-cluster/index.mdx'

function resource(address: string, actions: string, after = {}) {
  const [type = '', name = ''] = address.split('.').slice(-2)
  return { address, type, name, change: { actions: actions.split(','), before: null, after } }
}

const plan = (...resource_changes: ReturnType<typeof resource>[]) => ({ planned_values: {}, resource_changes })
const bootstrap = (actions: string, cluster = 'east') => resource(`module.${cluster}.null_resource.bootstrap`, actions)

describe('an image', () => {
  const newest = '31.20200323.3.2'
  const check = checkOf(RUNBOOK, 'image', 'newest release')
  const booting = (...images: string[]) =>
    plan(...images.map((image) => resource('module.east.vm.a', 'create', { image })))

  test.each([
    [['fedora-coreos-31-20200323-3-2-gcp-x86-64', `https://builds.example/${newest}/x86_64/kernel`], 'passed'],
    [['fedora-coreos-31-20200323-3-2', 'fedora-coreos-31-20200113-3-1'], '31.20200113.3.1'],
    [['fedora-coreos-31-20200323-3-20'], '31.20200323.3.20'],
    [['fedora-coreos'], 'Not true: The plan names a Fedora CoreOS release'],
  ])('is judged by the release in its name or its URL: %j', (images, verdict) => {
    expect(check({ newest, images: imagesIn(booting(...images), 'east') })).toContain(verdict)
  })

  test('that is a number is named by its data source', () => {
    const resources = [{ type: 'digitalocean_image', values: { id: 47, name: `fcos-${newest}` } }]
    const given = { ...booting('47'), prior_state: { values: { root_module: { resources } } } }
    expect(check({ newest, images: imagesIn(given, 'east') })).toBe('passed')
  })

  test('cannot be judged by metadata that lacks the platform', () => {
    expect(check({ newest: null, images: [] })).toContain('Not true: The stream has a release')
  })
})

describe('a plan', () => {
  const judge = (step: string, given: object, runbook = RUNBOOK) =>
    checkOf(runbook, step, 'No check block')({ ...summariseCluster(given, 'east'), source: 'any' })

  test.each([
    ['is of a running cluster', plan(bootstrap('no-op')), 'has not been bootstrapped'],
    ['bootstraps a neighbour again', plan(bootstrap('create'), bootstrap('delete,create', 'west')), 'module.west'],
    ['forgets a resource', plan(bootstrap('create'), resource('vm.a', 'forget')), 'vm.a'],
  ])('makes no new cluster if it %s', (_, given, reason) => expect(judge('plan', given)).toContain(reason))

  test('is not judged if it is of another cluster, or has errored', () => {
    expect(() => judge('plan', plan(bootstrap('create', 'east-2')))).toThrow('holds nothing of module.east')
    expect(() => judge('plan', { ...plan(bootstrap('create')), errored: true })).toThrow('did not finish')
  })

  test("may leave the kubeconfig's file only together with the bootstrap", () => {
    const file = resource('local_file.kubeconfig', 'create')
    expect(judge('apply', plan(bootstrap('delete,create'), file))).toBe('passed')
    expect(judge('apply', plan(bootstrap('no-op'), file))).toContain('local_file.kubeconfig')
  })

  test('is not repaired by a second apply if that would replace a controller', () => {
    const controller = resource('module.east.vm.controllers', 'delete,create')
    expect(judge('apply', plan(bootstrap('create'), controller))).toContain('Not true: Nothing is left')
  })

  test('is not settled with an update', () => {
    const given = plan(bootstrap('no-op'), resource('vm.a', 'update'))
    expect(judge('baseline', given, 'typhoon-cluster/upgrade.mdx')).toContain('Not true: The plan is empty')
  })
})
