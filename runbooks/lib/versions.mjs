// Which versions may follow which. Talos itself lets a minor be skipped, so the rule is kept here.
import semver from 'semver'

/** @typedef {{ talos: string, kubernetes: string }} Versions */

/**
 * For each minor of Talos 1, the oldest and newest minor of Kubernetes 1 that it supports.
 * @type {Record<number, [number, number]>}
 */
const SUPPORT = { 9: [27, 32], 10: [28, 33], 11: [29, 34], 12: [30, 35], 13: [31, 36], 14: [32, 37] }

/**
 * A release, without its `v`.
 * @param {string} text
 * @param {string} what
 */
export function release(text, what) {
  const version = semver.parse(text)
  if (version?.major === 1 && !version.prerelease.length) return version.version
  throw new Error(`${what} must be a whole release of the form 1.MINOR.PATCH, and is "${text}".`)
}

/**
 * The nodes in what `kubectl get nodes -o wide` prints.
 * @param {string} table
 */
export function nodesIn(table) {
  return table
    .trim()
    .split('\n')
    .slice(1)
    .map((row) => {
      const [name = '', , roles = '', , kubelet = '', address = '', , system = ''] = row.split(/ {2,}/)
      const talos = release(/^Talos \((.+)\)$/.exec(system)?.[1] ?? system, `Talos on ${name}`)
      const kubernetes = release(kubelet, `The kubelet on ${name}`)
      return { name, address, isControlPlane: roles.includes('control-plane'), talos, kubernetes }
    })
}

/**
 * The runs that lead from one pair of versions to another. In each, Talos moves first and neither moves by more than
 * one minor. An `x` stands for the latest patch.
 * @param {Versions} from
 * @param {Versions} to
 * @returns {Versions[]}
 */
export function route(from, to) {
  if (semver.lt(to.talos, from.talos) || semver.lt(to.kubernetes, from.kubernetes)) {
    throw new Error(`From ${describe(from)} to ${describe(to)} is a downgrade.`)
  }
  requireSupported(from)
  requireSupported(to)
  /** @type {(part: keyof Versions, minor: number) => string} */
  const name = (part, minor) => [to[part], from[part]].find((known) => semver.minor(known) === minor) ?? `1.${minor}.x`
  let [talos, kubernetes] = [semver.minor(from.talos), semver.minor(from.kubernetes)]
  const [lastTalos, lastKubernetes] = [semver.minor(to.talos), semver.minor(to.kubernetes)]
  const runs = []
  do {
    // The new Talos has to run the old Kubernetes for a while.
    if (talos < lastTalos && supports(talos + 1, kubernetes)) talos++
    if (kubernetes < lastKubernetes && supports(talos, kubernetes + 1)) kubernetes++
    runs.push({ talos: name('talos', talos), kubernetes: name('kubernetes', kubernetes) })
  } while (talos < lastTalos || kubernetes < lastKubernetes)
  return runs
}

/**
 * @param {Versions} from
 * @param {Versions} to
 */
export function requireOneRun(from, to) {
  if (describe(from) === describe(to)) throw new Error(`The cluster already runs ${describe(to)}.`)
  const runs = route(from, to)
  if (runs.length === 1) return
  const list = runs.map((run, index) => `  ${index + 1}. ${describe(run)}`).join('\n')
  throw new Error(`From ${describe(from)} this takes ${runs.length} runs (x is the latest patch):\n${list}`)
}

/**
 * Nodes may differ, so that a new run can finish one that was broken off, but each must be within one run of the target.
 * @param {Versions[]} nodes
 * @param {Versions} to
 */
export function requireWithinReach(nodes, to) {
  for (const node of nodes) if (describe(node) !== describe(to)) requireOneRun(node, to)
}

/**
 * Talos refuses this itself only before 1.13, and only without `--preserve`.
 * @param {ReturnType<typeof nodesIn>} nodes
 * @param {Versions} to
 */
export function requireQuorum(nodes, to) {
  const planes = nodes.filter((node) => node.isControlPlane)
  if (planes.length === 2 && planes.some((node) => node.talos !== to.talos))
    throw new Error('With two control planes, each reboot would cost etcd its quorum. Add a third first.')
}

/**
 * Kubernetes must suit both the Talos that runs and the older one, the contract, that its config is generated for.
 * @param {Versions & { contract: string }} versions The contract has no patch number.
 */
export function requireCompatible({ talos, contract, kubernetes }) {
  if (semver.lt(talos, `${contract}.0`)) throw new Error(`Talos ${talos} cannot read a config for Talos ${contract}.`)
  requireSupported({ talos, kubernetes })
  requireSupported({ talos: `${contract}.0`, kubernetes })
}

/** @param {Versions} versions */
export function describe({ talos, kubernetes }) {
  return `Talos ${talos} with Kubernetes ${kubernetes}`
}

/** @param {Versions} versions */
function requireSupported({ talos, kubernetes }) {
  const range = SUPPORT[semver.minor(talos)]
  if (!range)
    throw new Error(`Talos ${talos} is not in the table in lib/versions.mjs. Add it from Talos's support matrix.`)
  if (supports(semver.minor(talos), semver.minor(kubernetes))) return
  throw new Error(`Talos ${talos} supports Kubernetes 1.${range[0]} to 1.${range[1]}, not ${kubernetes}.`)
}

/** @type {(talos: number, kubernetes: number) => boolean} */
function supports(talos, kubernetes) {
  const range = SUPPORT[talos]
  if (!range) throw new Error(`Talos 1.${talos} is not in the table in lib/versions.mjs.`)
  return kubernetes >= range[0] && kubernetes <= range[1]
}
