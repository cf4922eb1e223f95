// Builds the on-demand Astro app that frames each page, so that `serve` starts without a build.
import starlight from '@astrojs/starlight'
import { build } from 'astro'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { pathToFileURL } from 'node:url'

const outDir = path.resolve(process.argv[2] ?? 'dist/app')
const sources = path.resolve('src/site/app')
// The caches would go into node_modules, which may be read-only.
const cache = fs.mkdtempSync(path.join(os.tmpdir(), 'stepgate-compile-'))
process.once('exit', () => fs.rmSync(cache, { recursive: true, force: true }))

fs.rmSync(outDir, { recursive: true, force: true })
await build({
  configFile: false,
  root: process.cwd(),
  srcDir: sources,
  publicDir: path.join(sources, 'public'),
  outDir,
  cacheDir: path.join(cache, 'astro'),
  output: 'server',
  adapter: {
    name: 'stepgate',
    hooks: {
      'astro:config:done': ({ setAdapter }) =>
        setAdapter({
          name: 'stepgate',
          entrypointResolution: 'auto',
          serverEntrypoint: path.join(sources, 'entry.ts'),
          supportedAstroFeatures: { serverOutput: 'stable' },
        }),
    },
  },
  logLevel: 'error',
  prefetch: false,
  image: { service: { entrypoint: 'astro/assets/services/noop' } },
  build: { inlineStylesheets: 'never' },
  integrations: [
    withoutRoutes(
      starlight({
        title: 'Stepgate',
        prerender: false,
        pagefind: false,
        pagination: false,
        expressiveCode: false,
        customCss: [path.resolve('src/site/styles/index.css')],
        components: { Sidebar: path.join(sources, 'components/Sidebar.astro') },
      }),
    ),
  ],
  vite: { cacheDir: path.join(cache, 'vite'), ssr: { noExternal: true }, build: { assetsInlineLimit: 0 } },
})
fs.writeFileSync(path.join(outDir, 'script-hashes.json'), JSON.stringify(await hashInlineScripts()))

/**
 * Starlight's own catch-all route would take the pages from ours.
 * @param {import('astro').AstroIntegration} integration
 * @returns {import('astro').AstroIntegration}
 */
function withoutRoutes({ name, hooks }) {
  const setUp = hooks['astro:config:setup']
  return { name, hooks: { ...hooks, 'astro:config:setup': (options) => setUp?.({ ...options, injectRoute() {} }) } }
}

/** The script policy allows the inline scripts of an empty page, and so none that a runbook could bring. */
async function hashInlineScripts() {
  const { renderFrame } = await import(pathToFileURL(path.join(outDir, 'server/entry.mjs')).href)
  /** @type {import('../../src/site/contract/frame.ts').Frame} */
  const frame = { title: 'Empty', html: '', headings: [], sidebar: { branches: [], current: '/' } }
  const html = /** @type {string} */ (await renderFrame(frame))
  return [...html.matchAll(/<script\b[^>]*>([^]*?)<\/script>/g)].flatMap(([, code]) =>
    code ? `'sha256-${createHash('sha256').update(code).digest('base64')}'` : [],
  )
}
