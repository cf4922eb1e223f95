// Finds the upgrade's own parts in a plan: its variables, the machine configs, and the steps that run talosctl.
import { summarise } from '../lib/plan.mjs'
import { nodesIn } from '../lib/versions.mjs'
import { configAt, describeConfig } from './configs.mjs'

/** @typedef {import('../lib/plan.mjs').Plan} Plan */

const VARIABLES = /^((talos|kubernetes)_(version|(config|secrets)_contract)|enable_(talos|kubernetes)_upgrade)$/

/** @type {(address: string) => string} */
const withoutKeys = (address) => address.replace(/\[[^\]]*\]/g, '')

/**
 * Such a resource exists only to run a provisioner, so replacing it destroys nothing.
 * @param {Plan} plan
 * @param {string} prefix
 */
function stepsIn({ resource_changes = [] }, prefix) {
  return resource_changes.filter(
    ({ type, name }) => ['null_resource', 'terraform_data'].includes(type) && name.startsWith(prefix),
  )
}

/**
 * The two configs that the inputs name, and all others of those resources.
 * @param {Plan} plan
 * @param {NodeJS.ProcessEnv} inputs
 */
function configsIn({ resource_changes = [] }, { CONTROL_PLANE_CONFIG = '', WORKER_CONFIG = '' }) {
  const samples = [CONTROL_PLANE_CONFIG, WORKER_CONFIG]
  const addresses = resource_changes.map(({ address }) => address)
  return [...new Set([...samples, ...addresses.filter((it) => samples.map(withoutKeys).includes(withoutKeys(it)))])]
}

/**
 * Each node's address with that of its config: the two in the inputs, and any other whose resource names its node.
 * @param {Plan} plan
 * @param {NodeJS.ProcessEnv} inputs
 */
export function nodesWithConfigs(plan, inputs) {
  const { NODES = '', CONTROL_PLANES = '', WORKER, CONTROL_PLANE_CONFIG, WORKER_CONFIG } = inputs
  return configsIn(plan, inputs).flatMap((config) => {
    if (config === WORKER_CONFIG) return [[WORKER, config]]
    if (config === CONTROL_PLANE_CONFIG) return [[CONTROL_PLANES.split('\n')[0], config]]
    const named = plan.resource_changes?.find(({ address }) => address === config)?.change.after?.node
    const node = nodesIn(NODES).find(({ name, address }) => named === name || named === address)
    return node ? [[node.address, config]] : []
  })
}

/**
 * Versions lose their leading `v`.
 * @param {Plan} plan
 * @param {NodeJS.ProcessEnv} inputs
 */
export function summariseUpgrade(plan, inputs) {
  const { CONFIG_ATTRIBUTE = '', STEP_PREFIX = '' } = inputs
  const { failedChecks, changes } = summarise(plan)
  const steps = stepsIn(plan, STEP_PREFIX).map(({ address }) => address)
  const variables = Object.entries(plan.variables ?? {}).filter(([name]) => VARIABLES.test(name))
  return {
    failedChecks,
    variables: Object.fromEntries(variables.map(([name, { value }]) => [name, String(value).replace(/^v/, '')])),
    changes: changes.filter(({ address }) => !steps.includes(address)),
    steps: changes.filter(({ address }) => steps.includes(address)),
    configs: configsIn(plan, inputs).map((address) => ({
      address,
      ...describeConfig(configAt(plan, address, CONFIG_ATTRIBUTE)),
    })),
  }
}

/**
 * A plan does not hold a provisioner's finished command. This gives what it has of the Kubernetes step as text: the
 * step's own values, a literal command and the variables that it names. It has only the names of the locals.
 * @param {Plan} plan
 * @param {string} prefix
 */
export function readKubernetesStep(plan, prefix) {
  const steps = stepsIn(plan, prefix).filter(({ name, change }) => /kubernetes|k8s/.test(name) && change.after)
  const declared = plan.configuration?.root_module.resources?.filter((it) => steps.some(({ name }) => name === it.name))
  const commands = JSON.stringify(declared?.map(({ provisioners }) => provisioners) ?? [])
  const variables = [...commands.matchAll(/"var\.([\w-]+)"/g)].map(([, name = '']) => plan.variables?.[name]?.value)
  const values = [steps.map(({ change }) => change.after), variables.filter((value) => typeof value === 'string')]
  const locals = commands.match(/(?<=")local\.[\w.[\]-]+(?=")/g)
  return { text: JSON.stringify(values) + commands, locals: [...new Set(locals)] }
}
