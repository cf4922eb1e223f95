import fs from 'node:fs'
import { createRequire } from 'node:module'
import os from 'node:os'
import path from 'node:path'
import { SetupError } from './error.js'

export const CACHE = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'stepgate')
export const COMPILE_CACHE = path.join(CACHE, 'compiled')
const CACHED_NODE = path.join(CACHE, 'node-24')

/**
 * It is loaded only when it is needed, since most starts need no other program.
 * @returns {typeof import('node:child_process')}
 */
function childProcess() {
  return createRequire(import.meta.url)('node:child_process')
}

/**
 * Astro needs 22.23.4, and does not support the odd-numbered 23.
 * @param {string} version
 */
export function isNewEnough(version) {
  const [major = 0, minor = 0, patch = 0] = version.replace(/^v/, '').split('.').map(Number)
  return major >= 24 || (major === 22 && (minor > 23 || (minor === 23 && patch >= 4)))
}

/**
 * Every program of this name on PATH.
 * @param {string} name
 */
export function onPath(name) {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder))
  return folders.map((folder) => path.join(folder, name)).filter((file) => fs.existsSync(file))
}

/** The first of micromamba, mamba and conda that is installed. */
export function findConda() {
  return ['micromamba', 'mamba', 'conda'].flatMap(onPath)[0]
}

/** The path of a Node that can run Stepgate. */
export async function findNode() {
  if (isNewEnough(process.version)) return process.execPath
  const cached = path.join(CACHED_NODE, 'bin/node')
  if (fs.existsSync(cached)) return cached

  const { spawnSync } = childProcess()
  const found = onPath('node').find((node) => isNewEnough(String(spawnSync(node, ['--version']).stdout)))
  if (found) return found

  const installed = installFromConda('nodejs=24', CACHED_NODE, `Node ${process.version} is too old, so Node 24`)
  if (installed.isDone) return cached
  const reason =
    installed.failure === undefined ? `This is Node ${process.version}.` : `${installed.failure}\nThat failed.`
  throw new SetupError(`${reason} Install Node 24, then run this command again.`)
}

/**
 * Installs a package from conda-forge as the folder `target`. With no `failure`, there is no conda to do it.
 * @param {string} spec
 * @param {string} target
 * @param {string} why What the user is told, up to the package's name.
 * @returns {{ isDone: boolean, failure?: string }}
 */
export function installFromConda(spec, target, why) {
  const conda = findConda()
  if (!conda) return { isDone: false }
  console.error(`stepgate: ${why} from conda-forge goes into ${target}`)
  fs.mkdirSync(CACHE, { recursive: true })
  // A conda prefix cannot be moved, so it is linked into place only once it is whole.
  const prefix = `${target}.${Date.now()}.${process.pid}`
  const create = ['create', '-q', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', spec]
  const { status, stderr } = childProcess().spawnSync(conda, create, { encoding: 'utf8' })
  if (status !== 0) return { isDone: false, failure: stderr }
  if (fs.existsSync(target)) {
    fs.rmSync(prefix, { recursive: true })
  } else {
    fs.symlinkSync(prefix, `${prefix}.link`)
    fs.renameSync(`${prefix}.link`, target)
  }
  return { isDone: true }
}
