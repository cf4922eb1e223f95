// Loads zx and semver from one bundle, since each cell pays for the loading. Import this before either of them.
import Module, { createRequire } from 'node:module'
import { runBundle } from './bytecode.ts'

// The runner names the cache folder, because a rehearsal has another home folder.
const [cache = ''] = process.argv.splice(3)
// With this variable set, zx would call the `fetch` that the bundle leaves out. The cell gets the variable back later.
delete process.env.FORCE_NODE_FETCH
const libraries = runBundle(new URL('zx-libraries.cjs', import.meta.url), cache) as Record<string, () => unknown>
const { cache: loaded, resolve } = createRequire(import.meta.url)
// However a cell or its helpers ask for a library, they get this copy, which is set up when it is first used.
for (const [name, load] of Object.entries(libraries)) {
  const filename = resolve(name)
  const library = Object.assign(new Module(filename), { filename, loaded: true })
  loaded[filename] = Object.defineProperty(library, 'exports', { get: load })
}
libraries['zx/globals']?.()
