// Runs a bundle with the bytecode that an earlier start compiled. Node's own compile cache holds only what is compiled
// before a module runs, which is about half of what these bundles need.
import fs from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import vm from 'node:vm'

/**
 * @param bundle A script whose value is one function, as `scripts/compile/cli.js` writes it.
 * @param use Each use has bytecode of its own, since that holds only what the use has called.
 * @returns What the bundle exports.
 */
export function runBundle(bundle: URL, cache: string, use = ''): unknown {
  const file = fileURLToPath(bundle)
  const source = new TextDecoder().decode(fs.readFileSync(file))
  // V8 checks its own version, but of the source only the length. The first line is the source's hash.
  const stamp = Buffer.from(source.slice(0, source.indexOf('\n')))
  const cacheFile = path.join(cache, 'bytecode', (file + use).replace(/\W/g, '_').slice(-200))
  const cachedData = readCache(cacheFile, stamp)
  const script = new vm.Script(source, { filename: file, cachedData })
  if (!cachedData || script.cachedDataRejected) {
    process.once('exit', (code) => code === 0 && writeCache(cacheFile, [stamp, script.createCachedData()]))
  }
  const module = { exports: {} }
  const main = script.runInThisContext() as (require: NodeJS.Require, url: string, module: object) => void
  main(createRequire(file), bundle.href, module)
  return module.exports
}

function readCache(file: string, stamp: Buffer): Buffer | undefined {
  try {
    const bytes = fs.readFileSync(file)
    return bytes.subarray(0, stamp.length).equals(stamp) ? bytes.subarray(stamp.length) : undefined
  } catch {
    return undefined
  }
}

function writeCache(file: string, parts: Buffer[]): void {
  const draft = `${file}.${process.pid}`
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 })
    // The file is flushed, because V8 does not check that the bytes are whole.
    fs.writeFileSync(draft, Buffer.concat(parts), { flush: true })
    fs.renameSync(draft, file)
  } catch {
    // If the cache cannot be written, each start compiles the bundle again.
  }
}
