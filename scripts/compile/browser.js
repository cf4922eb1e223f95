// Bundles what runs in the browser. The terminal is a chunk of its own and the matcher a worker, loaded when needed.
import { build } from 'esbuild'
import fs from 'node:fs'
import path from 'node:path'

const outdir = process.argv[2] ?? 'dist/browser'
const ENTRIES = {
  notebook: ['src/browser/notebook/main.ts', 'src/browser/styles/index.css'],
  published: ['src/browser/paste/published.ts', 'src/browser/paste/published.css'],
}

/**
 * A reader pastes the shell scripts, and a page has to load quickly, so their comments and indentation stay behind.
 * @type {import('esbuild').Plugin}
 */
const withoutComments = {
  name: 'without-comments',
  setup(plugin) {
    plugin.onLoad({ filter: /\.bash$/ }, (file) => ({
      contents: fs.readFileSync(file.path, 'utf8').replace(/^ *(#( .*)?\n)?/gm, ''),
      loader: 'text',
    }))
  },
}

fs.rmSync(outdir, { recursive: true, force: true })
/** @satisfies {import('esbuild').BuildOptions} */
const shared = {
  outdir,
  bundle: true,
  minify: true,
  target: 'es2023',
  plugins: [withoutComments],
  logLevel: 'warning',
}

/**
 * Leaves CEL out of the checker of pages that have no CEL.
 * @type {import('esbuild').Plugin}
 */
const withoutCel = {
  name: 'without-cel',
  setup(plugin) {
    plugin.onResolve({ filter: /\/(modes\/cel|cel\/condition)\.ts$/ }, ({ path }) => ({ path, namespace: 'unused' }))
    plugin.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'module.exports = {}' }))
  },
}

/**
 * What is loaded on demand shares the engine with the page, which would split the page's code in two. Making it import
 * all of that code, which is loaded by then, leaves one chunk, and that compresses better.
 * @type {import('esbuild').Plugin}
 */
const inOneChunk = {
  name: 'in-one-chunk',
  setup(plugin) {
    plugin.onLoad({ filter: /\/paste\/on-demand\.ts$/ }, (file) => ({
      contents: `${fs.readFileSync(file.path, 'utf8')}\nimport './open.ts'`,
      loader: 'ts',
    }))
  },
}

/** @param {import('esbuild').Plugin[]} plugins */
async function buildChecker(...plugins) {
  const { metafile } = await build({
    ...shared,
    plugins: [...shared.plugins, ...plugins],
    entryPoints: ['src/browser/checker/worker.ts'],
    entryNames: 'published-checker-[hash]',
    metafile: true,
  })
  return path.basename(Object.keys(metafile.outputs)[0] ?? '')
}

await build({ ...shared, entryPoints: ['src/browser/server/entrance.ts'] })
const checkers = { plain: await buildChecker(withoutCel), cel: await buildChecker() }
// One build each, so that a published page shares no chunk with the code that talks to a server.
for (const [out, files] of Object.entries(ENTRIES)) {
  await build({
    ...shared,
    entryPoints: files.map((file) => ({ in: file, out })),
    chunkNames: `${out}-[name]-[hash]`,
    plugins: out === 'published' ? [...shared.plugins, inOneChunk] : shared.plugins,
    splitting: true,
    format: 'esm',
    define: { CHECKER_FILES: JSON.stringify(checkers) },
  })
}
