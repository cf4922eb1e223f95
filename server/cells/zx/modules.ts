// Lets a cell be imported as if it were a file beside its runbook, with TypeScript, zx and semver at hand.
import fs from 'node:fs'
import module from 'node:module'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { toJavaScript } from './typescript.ts'

export const PROVIDED = /^(zx|semver)(\/|$)/

/** zx's own module for `import` would have its CommonJS read and scanned again, though that is loaded already. */
function zxAsModule(): string {
  return `const zx = process.getBuiltinModule('node:module').createRequire(import.meta.url)('./index.cjs')
export const { ${Object.keys(module.createRequire(import.meta.url)('zx') as object).join()} } = zx`
}

/** `code` is JavaScript by now. */
export async function importCell(code: string, runbook: string): Promise<void> {
  const cell = `${pathToFileURL(runbook).href}.cell.mts`
  module.registerHooks({
    resolve(specifier, context, next) {
      if (specifier === cell) return { url: cell, format: 'module', shortCircuit: true }
      if (!PROVIDED.test(specifier) || context.parentURL === import.meta.url) return next(specifier, context)
      if (!context.conditions.includes('require')) return next(specifier, { ...context, parentURL: import.meta.url })
      // For `require`, Node takes no other parent.
      return { url: pathToFileURL(module.createRequire(import.meta.url).resolve(specifier)).href, shortCircuit: true }
    },
    load(url, context, next) {
      if (url.endsWith('/zx/build/index.js') && url === import.meta.resolve('zx'))
        return { format: 'module', source: zxAsModule(), shortCircuit: true }
      // Node itself would refuse helpers in TypeScript under node_modules, where the runbook library is installed.
      if (!/^file:.*\.m?ts$/.test(url)) return next(url, context)
      const source = url === cell ? code : toJavaScript(fs.readFileSync(new URL(url), 'utf8'))
      return { format: 'module', source, shortCircuit: true }
    },
  })
  Object.assign(globalThis, {
    __filename: runbook,
    __dirname: path.dirname(runbook),
    require: module.createRequire(runbook),
  })
  await import(cell)
}
