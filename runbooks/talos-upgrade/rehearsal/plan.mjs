// The plan of the pretend module, in the form of `show -json`.
import fs from 'node:fs'
import { INSTALLER, NODES, VIP, fault, machineConfig, world } from './world.mjs'

/** @type {(address: string, actions: string[], before?: object, after?: object) => { address: string, change: { actions: string[] } }} */
function resource(address, actions, before, after) {
  const [type, name] = address.split(/[.[]/)
  const change = { actions, before, after }
  return Object.assign({ address, change }, { type, name })
}

/** @param {string} file */
function readVariables(file) {
  const lines = [...fs.readFileSync(file, 'utf8').matchAll(/^(\w+) *= *"?([\w.]+)/gm)]
  /** @type {Record<string, string>} */
  const values = Object.fromEntries(lines.map(([, name, value]) => [name, value]))
  if (fault === 'secrets-contract-lowered') values.talos_secrets_contract = 'v1.11'
  if (fault === 'contract-left-behind') values.kubernetes_config_contract = '1.32.9'
  if (fault === 'newer-config-contract' && values.enable_talos_upgrade === 'true')
    values.talos_config_contract = 'v1.12'
  return values
}

/** @param {string} file */
export function makePlan(file) {
  const values = readVariables(file)
  const [talos, kubernetes] = [values.enable_talos_upgrade === 'true', values.enable_kubernetes_upgrade === 'true']
  const repository = fault.startsWith('installer-drift') && talos ? 'registry.example/plain-installer' : INSTALLER
  const wanted = {
    installer: `${repository}:${values.talos_version}`,
    kubernetes: fault === 'contract-ignored' ? '1.33.5' : (values.kubernetes_config_contract ?? ''),
    steps: [
      ...(talos ? NODES.map(({ name }) => `null_resource.upgrade_talos["${name}"]`) : []),
      ...(kubernetes ? ['null_resource.upgrade_kubernetes[0]'] : []),
    ],
  }
  const configs = NODES.map((node) => {
    const before = machineConfig(node, world.applied)
    let after = machineConfig(node, wanted)
    if (values.talos_config_contract === 'v1.12')
      after = after.replace('install:\n', '$&        grubUseUKICmdline: true\n')
    const address = `talos_machine_configuration_apply.${node.role}["${node.name}"]`
    const actions = [before === after ? 'no-op' : 'update']
    const apply_mode = fault === 'apply-mode-reboots' ? 'reboot' : 'auto'
    return resource(
      address,
      actions,
      { machine_configuration: before },
      { machine_configuration: after, apply_mode, node: node.address },
    )
  })
  const errored = values.talos_secrets_contract !== 'v1.11.6'
  const triggers = { endpoint: fault === 'upgrade-k8s-at-the-vip' ? VIP : NODES[0]?.address }
  const check = 'kubernetes_config_contract_current'
  const json = {
    errored,
    planned_values: {},
    variables: Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }])),
    resource_changes: [
      resource('talos_machine_secrets.this', errored ? ['delete', 'create'] : ['no-op']),
      resource(
        'proxmox_virtual_environment_vm.node["control-1"]',
        fault.startsWith('vm-replaced') ? ['delete', 'create'] : ['no-op'],
      ),
      ...configs,
      ...wanted.steps.map((step) =>
        resource(step, [world.applied.steps.includes(step) ? 'no-op' : 'create'], undefined, { triggers }),
      ),
      ...world.applied.steps.filter((step) => !wanted.steps.includes(step)).map((step) => resource(step, ['delete'])),
    ],
    configuration: {
      root_module: { resources: [{ name: 'upgrade_kubernetes', provisioners: [{ references: ['local.endpoint'] }] }] },
    },
    checks: [
      {
        address: { kind: 'check', name: check, to_display: `check.${check}` },
        status: values.kubernetes_version === values.kubernetes_config_contract ? 'pass' : 'fail',
      },
    ],
  }
  return { json, wanted, values, applies: world.applies }
}
