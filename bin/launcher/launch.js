import module from 'node:module'
import path from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { SetupError } from './error.js'
import { setUp } from './setup.js'
import { COMPILE_CACHE, findNode } from './node.js'

const RELAYED = fileURLToPath(new URL('relayed.js', import.meta.url))

/**
 * Runs one of the project's scripts on a Node that is new enough, after setting up whatever is missing.
 * @param {string} script Relative to the project.
 * @param {string[]} args
 * @param {import('./setup.js').Part[]} parts The compiled parts that the script needs.
 */
export async function launch(script, args, parts) {
  let node, file
  try {
    node = await findNode()
    file = path.join(await setUp(node, parts), script)
  } catch (error) {
    if (!(error instanceof SetupError)) throw error
    console.error(`stepgate: ${error.message}`)
    process.exit(2)
  }
  return node === process.execPath ? runHere(file, args) : relay(node, [file, ...args])
}

/**
 * @param {string} file
 * @param {string[]} args
 */
export async function runHere(file, args) {
  module.enableCompileCache(COMPILE_CACHE)
  process.argv = [process.execPath, file, ...args]
  await import(pathToFileURL(file).href)
}

/**
 * @param {string} node
 * @param {string[]} args
 */
async function relay(node, args) {
  const { spawn } = await import('node:child_process')
  const { constants } = await import('node:os')
  const child = spawn(node, [RELAYED, ...args], { stdio: ['inherit', 'inherit', 'inherit', 'pipe'] })
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    process.on(signal, () => child.kill(signal))
  }
  child.on('exit', (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)))
}
