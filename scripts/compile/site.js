// Compiles the Astro integration that the package exports, with the route and the styles that it adds to a site.
import { build } from 'esbuild'
import fs from 'node:fs'
import path from 'node:path'

const outdir = process.argv[2] ?? 'dist/site'
fs.rmSync(outdir, { recursive: true, force: true })
await build({
  entryPoints: {
    index: 'server/publish/integration.ts',
    sidebar: 'src/site/published/sidebar.ts',
    languages: 'src/site/published/languages.ts',
    schema: 'src/site/published/schema.ts',
    search: 'src/site/published/search.ts',
    page: 'src/site/published/page.css',
    frame: 'src/site/styles/frame.css',
  },
  outdir,
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node22',
  loader: { '.bash': 'text', '.txt': 'text' },
  plugins: [
    {
      name: 'pagefind',
      // The search script is published two folders below the site's root.
      setup: ({ onResolve }) =>
        onResolve({ filter: /^virtual:pagefind$/ }, () => ({ path: '../../pagefind/pagefind.js', external: true })),
    },
  ],
  logLevel: 'warning',
})
const copies = {
  'Page.astro': 'src/site/published/Page.astro',
  'favicon.svg': 'src/site/app/public/favicon.svg',
}
for (const [name, file] of Object.entries(copies)) fs.copyFileSync(file, path.join(outdir, name))
