import { describe, expect, test } from 'vitest'
import { readPlan } from '../../runbooks/lib/plan.mjs'
import { readKubernetesStep, summariseUpgrade } from '../../runbooks/talos-upgrade/module.mjs'
import { withVariables } from '../../runbooks/talos-upgrade/variables.mjs'
import { checkOf } from './check-of.ts'

const contracts = { talos_config_contract: 'v1.11', talos_secrets_contract: 'v1.11.6' }
const VALUES = {
  ...{ FROM_TALOS: '1.11.6', FROM_KUBERNETES: '1.33.5', TALOS: '1.12.6', KUBERNETES: '1.34.3' },
  ...{ CONTROL_PLANE_CONFIG: 'config.node["a"]', WORKER_CONFIG: 'config.node["a"]', CONFIG_ATTRIBUTE: 'text' },
  ...{ STEP_PREFIX: 'upgrade_', CONTRACT_CHECK: 'current', INSTALLER: 'ours' },
  SETTLED: '{ "variables": { "talos_config_contract": "1.11", "talos_secrets_contract": "1.11.6" } }',
}

const atRest = (talos: string, kubernetes: string) => ({
  talos_version: `v${talos}`,
  kubernetes_version: kubernetes,
  kubernetes_config_contract: kubernetes,
  enable_talos_upgrade: false,
  enable_kubernetes_upgrade: false,
})

function judgeAt(step: string) {
  const check = checkOf('talos-upgrade/index.mdx', step, 'destroys nothing', VALUES)
  return (given: object) => check(summariseUpgrade(given, VALUES))
}

const config = (talos: string, kubernetes: string, token = 'hush') =>
  `machine: { token: ${token}, install: { image: "ours:v${talos}" }, kubelet: { image: "kubelet:v${kubernetes}" } }`
const [OLD, HALFWAY, NEW] = [config('1.11.6', '1.33.5'), config('1.12.6', '1.33.5'), config('1.12.6', '1.34.3')]

function resource(address: string, actions: string, before = {}, after = {}) {
  const [type, name] = address.split(/[.[]/)
  return { address, type, name, change: { actions: actions.split(' '), before, after } }
}
const configChange = (key: string, before: string, after?: string) =>
  resource(`config.node["${key}"]`, before === after ? 'no-op' : 'update', { text: before }, { text: after })
const check = (name: string, status: string) => ({ address: { name, to_display: `check.${name}` }, status })

function plan(variables: object, resource_changes: object[], more = {}) {
  const values = Object.entries({ ...contracts, ...variables }).map(([name, value]) => [name, { value }])
  return { planned_values: {}, variables: Object.fromEntries(values), resource_changes, ...more }
}

describe('a settled plan', () => {
  const judge = judgeAt('plan-baseline')
  const [same, before] = [configChange('a', OLD, OLD), atRest('1.11.6', '1.33.5')]

  test.each([
    [
      'a read and an ephemeral resource',
      plan(before, [same, resource('data.x', 'read'), resource('x.y', 'open')]),
      'passed',
    ],
    ['a failed check', plan(before, [same], { checks: [check('current', 'fail')] }), 'check.current'],
    ['a flag left on', plan({ ...before, enable_talos_upgrade: true }, [same]), 'Both upgrade flags are off'],
    ["somebody's edit", plan(before, [same, resource('vm.a', 'update')]), 'Not true: The plan is empty'],
  ])('is judged with %s', (_, given, verdict) => expect(judge(given)).toContain(verdict))

  test.each([
    ['an empty document', {}, 'did not finish'],
    ['an errored plan', plan(before, [same], { errored: true }), 'did not finish'],
    ['a mistyped address', plan(before, [configChange('b', OLD, OLD)]), 'no resource config.node["a"]'],
    ['an unknown config', plan(before, [same, configChange('b', OLD)]), 'does not know config.node["b"].text'],
  ])('cannot be summed up from %s', (_, given, reason) => expect(() => judge(given)).toThrow(reason))

  test('that cannot be read is not quoted', () => {
    expect(() => readPlan({ ok: true, stdout: '{"key":"hush', stderr: '' })).toThrow(
      /^show -json did not print JSON\.$/,
    )
  })
})

describe('the plan of phase 1', () => {
  const judge = judgeAt('plan-nodes')
  const variables = {
    ...atRest('1.12.6', '1.34.3'),
    ...{ kubernetes_config_contract: '1.33.5', enable_talos_upgrade: true, enable_kubernetes_upgrade: true },
  }
  const changes = [configChange('a', OLD, HALFWAY), resource('null_resource.upgrade_k8s', 'delete create')]
  const also = (change: object) => plan(variables, [...changes, change])
  const checked = (name: string, status: string) => plan(variables, changes, { checks: [check(name, status)] })

  test("may repeat a tainted step, and fail the contract's check", () => {
    expect(judge(checked('current', 'fail'))).toBe('passed')
  })

  test.each([
    ['fail another check', checked('other', 'fail'), 'No check block has failed'],
    ["have an error in the contract's check", checked('current', 'error'), 'No check block has failed'],
    ['replace a VM, even one named like a step', also(resource('vm.upgrade_a', 'create delete')), 'vm.upgrade_a'],
    ['forget a resource', also(resource('secrets.this', 'forget')), 'secrets.this'],
    [
      'lower the secrets contract',
      plan({ ...variables, talos_secrets_contract: 'v1.11' }, changes),
      'secrets contract',
    ],
    ['raise the Kubernetes contract early', also(configChange('b', OLD, NEW)), 'Kubernetes images of the contract'],
    ['leave one node on the old installer', also(configChange('b', OLD, OLD)), 'names your installer'],
    ['run no step', plan(variables, [changes[0]]), 'runs an upgrade step'],
  ])('may not %s', (_, given, reason) => expect(judge(given)).toContain(reason))

  test('may not change a key, which is named and not shown', () => {
    const given = also(configChange('b', OLD, config('1.12.6', '1.33.5', 'other-hush')))
    expect(judge(given)).toContain('machine.token')
    expect(JSON.stringify(summariseUpgrade(given, VALUES))).not.toContain('hush')
  })

  test('gives the variables and the locals that its Kubernetes step names', () => {
    const resources = [{ name: 'upgrade_k8s', provisioners: [{ references: ['var.endpoint', 'local.first'] }] }]
    const given = plan({ endpoint: '192.0.2.1', other: '192.0.2.2' }, changes, {
      configuration: { root_module: { resources } },
    })
    const { text, locals } = readKubernetesStep(given, 'upgrade_')
    expect([text.match(/192[\d.]+/g), locals]).toEqual([['192.0.2.1'], ['local.first']])
  })
})

test('the plan of phase 2 raises the Kubernetes images and drops the steps, with no warning left', () => {
  const judge = (action: string, after = NEW, more = {}) => {
    const changes = [configChange('a', HALFWAY, after), resource('terraform_data.upgrade_a', action)]
    return judgeAt('plan-contract')(plan(atRest('1.12.6', '1.34.3'), changes, more))
  }
  expect(judge('delete')).toBe('passed')
  expect(judge('delete create')).toContain('No upgrade step runs again')
  expect(judge('delete', HALFWAY)).toContain('Kubernetes images of the contract')
  expect(judge('delete', NEW, { checks: [check('current', 'fail')] })).toContain('check.current')
})

describe('the variables file', () => {
  test('keeps its comments, alignment, line ends and leading v', () => {
    const text =
      '# talos_version = "v1.0.0"\r\n talos_version  = "v1.11.6" # pinned\r\nold_talos_version = "1"\r\non=false\r\n'
    const edited = text.replace('v1.11.6', 'v1.12.6').replace('false', 'true')
    expect(withVariables(text, { talos_version: '1.12.6', on: true })).toBe(edited)
  })

  test('is not edited where a variable is missing or set twice', () => {
    expect(() => withVariables('', { on: true })).toThrow('found 0')
    expect(() => withVariables('on = true\non = false', { on: true })).toThrow('found 2')
  })
})
