// Prints one of the runbook's inputs, from the module's `show -json` on stdin. The state holds keys, so no error quotes it.
// The cluster is not asked, because the first step compares it with these values.
import { isIP } from 'node:net'
import { json } from 'node:stream/consumers'

const { CONFIG_ATTRIBUTE = '', CONTROL_PLANES = '', WORKER } = process.env
const [, , name = ''] = process.argv
/** @type {any} */
const state = await json(process.stdin).catch(() => undefined)
const VIP = /^ +vip:\n +ip: (\S+)|^kind: Layer2VIPConfig\n(?:(?!---).*\n)*?name: (\S+)/gm

/** @type {(module: any) => { address: string, values: any }[]} */
const resourcesIn = (module) => [...(module?.resources ?? []), ...(module?.child_modules ?? []).flatMap(resourcesIn)]
const configs = resourcesIn(state?.values?.root_module)
  .map(({ address, values }) => ({ address, node: values?.node, config: values?.[CONFIG_ATTRIBUTE] }))
  .filter(({ node, config }) => node && typeof config === 'string')
/** @type {(role: string) => typeof configs} */
const ofRole = (role) => configs.filter(({ config }) => new RegExp(`^ +type: (${role})\\b`, 'm').test(config))
const [planes, workers] = [ofRole('controlplane|init'), ofRole('worker')]
const vips = planes.flatMap(({ config }) => [...config.matchAll(VIP)].map((match) => match[1] ?? match[2]))

/** @type {Record<string, string[]>} */
const found = {
  VIP: [...new Set(vips)].filter(isIP),
  CONTROL_PLANES: planes.every(({ node }) => isIP(node)) ? planes.map(({ node }) => node) : [],
  WORKER: workers.slice(0, 1).flatMap(({ node }) => (isIP(node) ? node : [])),
  CONTROL_PLANE_CONFIG: planes.flatMap(({ node, address }) => (node === CONTROL_PLANES.split('\n')[0] ? address : [])),
  WORKER_CONFIG: workers.flatMap(({ node, address }) => (node === WORKER ? address : [])),
}
const values = found[name] ?? []
if (values.length === 1 || (values.length && name === 'CONTROL_PLANES')) console.log(values.join('\n'))
else {
  console.error(`The module's state has ${values.length ? 'more than one' : 'no'} value for ${name}. Give it yourself.`)
  process.exitCode = 1
}
