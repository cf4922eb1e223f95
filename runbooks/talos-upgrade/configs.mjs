// Describes machine configs. They hold the cluster's keys, so this gives names of fields, and no value but an image.
import { YAML } from 'zx'

/** @typedef {import('../lib/plan.mjs').Plan} Plan */

/**
 * Each value in some YAML documents, under its dotted path. A document that has a kind gets that as its first part.
 * @param {string} text
 */
export function fieldsIn(text) {
  /** @type {Map<string, string>} */
  const found = new Map()
  /** @type {(value: unknown, path: string[]) => void} */
  const visit = (value, path) => {
    const children = value && typeof value === 'object' ? Object.entries(value) : []
    for (const [key, child] of children) visit(child, [...path, key])
    if (!children.length) found.set(path.join('.'), typeof value === 'string' ? value : JSON.stringify(value))
  }
  for (const document of YAML.parseAllDocuments(text)) {
    // The parser's own message would quote the text.
    if (document.errors.length) throw new Error('Expected YAML, and found text that is not.')
    const value = document.toJS()
    if (value !== null) visit(value, [value.kind, value.name].filter(Boolean))
  }
  return found
}

/** @type {(plan: Plan, address: string, attribute: string) => { before: string, after: string, mode: unknown }} */
export function configAt(plan, address, attribute) {
  const change = plan.resource_changes?.find((resource) => resource.address === address)?.change
  if (!change) throw new Error(`The plan has no resource ${address}. Find the address with "state list".`)
  const [before, after] = [change.before?.[attribute], change.after?.[attribute]]
  if (typeof after !== 'string' || !after.trim()) throw new Error(`The plan does not know ${address}.${attribute}.`)
  return { before: typeof before === 'string' ? before : '', after, mode: change.after?.apply_mode ?? 'auto' }
}

/**
 * The installer, the Kubernetes versions and the fields that change, for one node. From the 1.14 contract, each image is
 * in a document of its own.
 * @param {ReturnType<typeof configAt>} config
 */
export function describeConfig({ before, after, mode }) {
  const [old, planned] = [fieldsIn(before), fieldsIn(after)]
  /** @type {(...parts: string[]) => string[]} */
  const imagesOf = (...parts) => parts.flatMap((part) => planned.get(`${part}.image`) ?? [])
  const kubelets = imagesOf('machine.kubelet', 'KubeletConfig')
  const images = [
    ...(kubelets.length ? kubelets : ['no kubelet image']),
    ...imagesOf('cluster.apiServer', 'cluster.controllerManager', 'cluster.scheduler', 'cluster.proxy'),
    ...imagesOf('KubeAPIServerConfig', 'KubeControllerManagerConfig', 'KubeSchedulerConfig', 'KubeProxyConfig'),
  ]
  return {
    mode,
    installer: [...new Set(imagesOf('machine.install', 'UnattendedInstallConfig.installer'))].join(' and ') || 'none',
    kubernetes: [...new Set(images.map((image) => image.replace(/.*:v/, '')))],
    changed: [...new Set([...old.keys(), ...planned.keys()])].filter((name) => old.get(name) !== planned.get(name)),
  }
}

/**
 * The summary of `apply-config --dry-run`, and the lines that its diff takes out and puts in.
 * @param {{ ok: boolean, stderr: string }} answer
 */
export function readDryRun({ ok, stderr }) {
  if (!ok) throw new Error(`The node did not take the config:\n${stderr.split(/^.*diff:/im)[0]}`)
  const [summary = '', diff = ''] = stderr.split(/^Config diff:/m)
  const changes = diff.split('\n').filter((line) => /^[+-]/.test(line) && !/^(---|\+\+\+) [ab]\s*$/.test(line))
  if (!changes.length && diff.trim() !== 'No changes.') throw new Error('The node gave no dry-run summary with a diff.')
  /** @type {(line: string) => string} */
  const withoutValue = (line) =>
    /^. *(image: \S+)\s*$/.exec(line)?.[1] ?? `${/^.[ -]*([A-Za-z]\w*:)(?= |$)/.exec(line)?.[1] ?? ''} (not shown)`
  /** @type {(sign: string) => string[]} */
  const linesWith = (sign) => changes.filter((line) => line.startsWith(sign)).map(withoutValue)
  return { summary: summary.replace(/\s+/g, ' ').trim(), removed: linesWith('-'), added: linesWith('+') }
}
