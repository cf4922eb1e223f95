// Bundles the command. Each subcommand is a chunk of its own, so that one does not pay for another's imports.
import { build } from 'esbuild'
import fs from 'node:fs'
import { isBuiltin } from 'node:module'

/**
 * Importing one of Node's modules, or a CommonJS package, loads all that it would have left until needed, so as to
 * list its exports. Requiring it does not.
 * @type {import('esbuild').Plugin}
 */
const required = {
  name: 'required',
  setup(plugin) {
    plugin.onResolve({ filter: /^[\w:/-]+$/ }, ({ path, kind }) => {
      if (!isBuiltin(path) && !/^(node-pty|zx)(\/|$)/.test(path)) return undefined
      return kind === 'require-call' ? { path, external: true } : { path, namespace: 'required' }
    })
    plugin.onLoad({ filter: /./, namespace: 'required' }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)})`,
    }))
  },
}

/**
 * These libraries take from 5 ms to 15 ms to set themselves up, so that is put off until one of their exports is used.
 * @type {import('esbuild').Plugin}
 */
const lazy = {
  name: 'lazy',
  setup(plugin) {
    plugin.onResolve({ filter: /\/cel-js$|^(fast-wrap-ansi|unbash)$/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'lazy' } : undefined,
    )
    plugin.onLoad({ filter: /./, namespace: 'lazy' }, async ({ path }) => {
      const getters = Object.keys(await import(path)).map(
        (name) => `get ${name}() { return require('${path}').${name} }`,
      )
      return { contents: `module.exports = { ${getters.join()} }`, resolveDir: '.' }
    })
  },
}

/** @satisfies {import('esbuild').BuildOptions} */
const common = {
  bundle: true,
  platform: 'node',
  target: 'node22',
  // Names stay, for a stack trace that can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  loader: { '.bash': 'text', '.mdx': 'text', '.txt': 'text' },
  logLevel: 'warning',
}

const outdir = process.argv[2] ?? 'dist/cli'
fs.rmSync(outdir, { recursive: true, force: true })
/** @satisfies {import('esbuild').BuildOptions} */
const asModules = {
  ...common,
  outdir,
  format: 'esm',
  plugins: [required, lazy],
  // These find their own files by path.
  external: ['astro', '@astrojs/*', 'esbuild'],
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
}
await build({
  ...asModules,
  entryPoints: {
    main: 'server/cli/main.ts',
    api: 'server/api/index.ts',
    relay: 'server/rehearsal/relay.ts',
  },
  splitting: true,
})
// These are small, and load sooner as one file each than as a dozen shared chunks.
await build({
  ...asModules,
  entryPoints: {
    quick: 'server/startup/quick-run.ts',
    runner: 'server/startup/quick-runner.ts',
    'zx-cell': 'server/cells/zx/zx-cell.ts',
    'zx-warm-up': 'server/startup/zx-warm-up.ts',
  },
})

/**
 * Writes a bundle as one function, for `runBundle`.
 * @param {string} name
 * @param {import('esbuild').BuildOptions} options
 */
async function buildFunction(name, options) {
  const { outputFiles } = await build({
    ...common,
    ...options,
    define: { 'import.meta.url': '__url', ...options.define },
    write: false,
    format: 'cjs',
    supported: { 'dynamic-import': false },
    banner: { js: "(function (require, __url, module) { 'use strict';" },
    footer: { js: '})' },
  })
  for (const { hash, text } of outputFiles) fs.writeFileSync(`${outdir}/${name}.cjs`, `// ${hash}\n${text}`)
}

// The same command again, without the pages and the linter.
await buildFunction('quick', {
  entryPoints: ['server/cli/main.ts'],
  plugins: [lazy],
  external: [
    'node-pty',
    'esbuild',
    './commands/serve.ts',
    './commands/build.ts',
    ...['lint', 'check', 'convert', 'diff', 'lsp', 'mcp'].map((name) => `./commands/${name}.ts`),
  ],
})

await buildFunction('runner', {
  entryPoints: ['server/runner/connection/process.ts'],
  plugins: [lazy],
  external: ['node-pty'],
})

/**
 * zx carries a `fetch` for Nodes that have none. It is never called here, but it would load all of Node's HTTP.
 * @type {import('esbuild').Plugin}
 */
const noFetchPolyfill = {
  name: 'no-fetch-polyfill',
  setup(plugin) {
    plugin.onResolve({ filter: /^(https?|zlib)$/ }, ({ path }) => ({ path, namespace: 'unused' }))
    plugin.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }))
  },
}

const libraries = ['zx', 'zx/core', 'zx/globals', 'semver'].map((name) => `'${name}': () => require('${name}')`)
await buildFunction('zx-libraries', {
  stdin: { contents: `module.exports = { ${libraries.join()} }`, resolveDir: '.' },
  plugins: [noFetchPolyfill],
  // It also looks whether Node has these classes, and to look is to load them.
  define: Object.fromEntries(
    ['File', 'FormData', 'Headers', 'ReadableStream', 'Request', 'Response'].map((name) => [
      `globalThis.${name}`,
      'true',
    ]),
  ),
})
