import fs from 'node:fs'
import path from 'node:path'
import { SetupError } from './error.js'
import { identityOf, makeMirror, mirrorOf } from './mirror.js'
import { onPath } from './node.js'

/** What each compiled part is made from. */
const SOURCES = {
  cli: ['server', 'src', 'package.json'],
  browser: ['src'],
  site: ['server', 'src'],
  app: ['src/site/app', 'src/site/contract/sidebar.ts', 'src/site/styles'],
}

/** @typedef {keyof typeof SOURCES} Part */
/** @typedef {{ stamp: string, wanted: () => string, notice: string, work: () => void | Promise<void> }} Job */

/**
 * Installs the dependencies and compiles the parts that are missing or stale.
 * @param {string} root
 * @param {string} node
 * @param {Part[]} parts
 */
export async function compileClone(root, node, parts) {
  const lockfile = () => fingerprint(root, 'package-lock.json')
  const install = ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']
  /** @type {Job} */
  const installJob = {
    stamp: path.join(root, 'node_modules/.stepgate-stamp'),
    wanted: lockfile,
    notice: 'installing dependencies',
    work() {
      if (!onPath('npm').length) throw new SetupError('npm is not on PATH. Install it, and try again.')
      return spawn(root, node, 'npm', install)
    },
  }
  /** @param {Part} part */
  const sources = (part) => [...SOURCES[part], `scripts/compile/${part}.js`].map((name) => fingerprint(root, name))
  const jobs = parts.map((part) => compileJob(root, node, part, () => [...sources(part), lockfile()].join('\n')))
  await perform([installJob, ...jobs], path.join(root, '.setup-lock'))
  return root
}

/**
 * Compiles each part once, in a copy. An install's sources never change, so they are not looked at again.
 * @param {string} install
 * @param {string} node
 * @param {Part[]} parts
 */
export async function compileInstall(install, node, parts) {
  const root = mirrorOf(install)
  const wanted = () => identityOf(install)
  const copyJob = {
    stamp: path.join(root, 'copy.stamp'),
    wanted,
    notice: `this install is not compiled, so that is done once, in ${root}`,
    work: () => makeMirror(install),
  }
  const jobs = [copyJob, ...parts.map((part) => compileJob(root, node, part, wanted))]
  await perform(jobs, `${root}.setup-lock`, ' Set XDG_CACHE_HOME to a folder that you can write to.')
  return root
}

/**
 * @param {string} root
 * @param {string} node
 * @param {Part} part
 * @param {Job['wanted']} wanted
 * @returns {Job}
 */
function compileJob(root, node, part, wanted) {
  const args = [path.join(root, `scripts/compile/${part}.js`), path.join(root, 'dist', part)]
  const stamp = path.join(root, `dist/${part}.stamp`)
  return { stamp, wanted, notice: `compiling (${part})`, work: () => spawn(root, node, node, args) }
}

/**
 * @param {string} root
 * @param {string} name
 * @returns {string}
 */
function fingerprint(root, name) {
  const file = path.join(root, name)
  const stats = fs.statSync(file, { throwIfNoEntry: false })
  if (!stats?.isDirectory()) return `${name} ${stats?.size} ${stats?.mtimeMs}`
  const entries = fs.readdirSync(file).filter((entry) => !entry.startsWith('.') && entry !== 'node_modules')
  return entries.map((entry) => fingerprint(root, `${name}/${entry}`)).join('\n')
}

/** @param {Job} job */
function isDue({ stamp, wanted }) {
  return !fs.existsSync(stamp) || fs.readFileSync(stamp, 'utf8') !== wanted()
}

/**
 * @param {Job[]} jobs
 * @param {string} lock
 * @param {string} remedy For a folder that cannot be written to.
 */
async function perform(jobs, lock, remedy = '') {
  if (!jobs.some(isDue)) return
  const { takeLock } = await import('./lock.js')
  await takeLock(lock, remedy)
  try {
    for (const job of jobs) {
      if (!isDue(job)) continue
      console.error(`stepgate: ${job.notice}`)
      const made = job.wanted()
      fs.rmSync(job.stamp, { force: true })
      await job.work()
      fs.mkdirSync(path.dirname(job.stamp), { recursive: true })
      fs.writeFileSync(job.stamp, made)
    }
  } finally {
    fs.rmSync(lock, { recursive: true, force: true })
  }
}

/**
 * @param {string} cwd
 * @param {string} node
 * @param {string} program
 * @param {string[]} args
 */
async function spawn(cwd, node, program, args) {
  const { spawnSync } = await import('node:child_process')
  const PATH = [path.dirname(node), process.env.PATH].join(path.delimiter)
  const env = { ...process.env, PATH, ASTRO_TELEMETRY_DISABLED: '1' }
  // Our own stdout may be promised to one JSON document.
  const { status } = spawnSync(program, args, { cwd, env, stdio: ['ignore', 2, 2] })
  if (status !== 0) throw new SetupError('Setting up failed; the reason is above.')
}
