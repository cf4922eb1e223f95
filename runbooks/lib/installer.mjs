// Whether an installer image suits a node. Talos installs whatever it is given, even what the node cannot boot.
import semver from 'semver'

/** @typedef {ReturnType<typeof readNode>} Node */

/** The Image Factory's ID for an image with no extensions. */
const EMPTY_SCHEMATIC = '376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba'
const SCHEMATIC = /\/([0-9a-f]{8,})$/

/**
 * @param {string} name
 * @param {{ extensions: string, secureBoot: string, platform: string }} answers What `talosctl get` printed.
 */
export function readNode(name, answers) {
  const [secureBoot, platform] = [answers.secureBoot.trim(), answers.platform.trim()]
  // A node with no extensions still prints the heading.
  if (!answers.extensions.startsWith('NODE') || !['true', 'false'].includes(secureBoot) || !platform)
    throw new Error(`${name} did not tell its extensions, its Secure Boot state and its platform.`)
  const rows = answers.extensions.split('\n').map((line) => line.trim().split(/ +/))
  // The listing's own VERSION is the fifth word, and an extension's name comes next.
  const versions = new Map(rows.filter((row) => row[2] === 'ExtensionStatus').map((row) => [row[5], row[6]]))
  const extensions = [...versions.keys()].filter((extension) => extension !== 'schematic')
  return { name, platform, isSecure: secureBoot === 'true', schematic: versions.get('schematic'), extensions }
}

/**
 * The installer with the node's own schematic. The Image Factory needs one even for a node that has none.
 * @param {Node} node
 * @param {string} installer
 */
export function withSchematic({ schematic, platform }, installer) {
  if (SCHEMATIC.test(installer)) throw new Error("Leave the schematic out of INSTALLER: each node's own is added.")
  const isFactory = installer.replace(/-secureboot$/, '').endsWith(`/${platform}-installer`)
  return schematic || isFactory ? `${installer}/${schematic ?? EMPTY_SCHEMATIC}` : installer
}

/**
 * This goes by the image's name, so of one that you built yourself it can judge little.
 * @param {Node} node
 * @param {string} installer With its schematic, and no tag.
 * @param {string} talos
 */
export function requireSuitable(node, installer, talos) {
  const schematic = SCHEMATIC.exec(installer)?.[1]
  const isPlain = /\/siderolabs\/installer(\/|$)/.test(installer)
  const named = /\/(?:([\w-]+)-)?installer(?:-secureboot)?\/[0-9a-f]+$/.exec(installer)
  const platform = isPlain || named ? (named?.[1] ?? 'metal') : node.platform
  const remedy = `Use the Image Factory's HOST/${node.platform}-installer${node.isSecure ? '-secureboot' : ''}`
  /** @type {(reason: string) => never} */
  const refuse = (reason) => {
    throw new Error(`${installer} does not suit ${node.name}. ${reason}.`)
  }
  if (node.isSecure && !installer.includes('secureboot')) refuse(`The node boots only signed images. ${remedy}`)
  if (platform !== node.platform) refuse(`It is for ${platform}, and the node is on ${node.platform}. ${remedy}`)
  if (isPlain && semver.gte(talos, '1.14.0')) refuse(`From Talos 1.14 it is no longer published. ${remedy}`)
  if (isPlain && schematic) refuse(`The node has a schematic. ${remedy}`)
  if (node.schematic && ![schematic, EMPTY_SCHEMATIC].includes(node.schematic))
    refuse(`The node runs the schematic ${node.schematic}, and would lose it`)
  if (node.extensions.length && (isPlain || schematic === EMPTY_SCHEMATIC))
    refuse(`The node would lose ${node.extensions.join(', ')}. Use an installer that was built with them`)
}
