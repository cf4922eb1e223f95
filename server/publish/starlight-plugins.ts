/** Two changes to Starlight for which it has no option. Where a later Starlight is built otherwise, they do nothing. */
import path from 'node:path'
import { COMPILED, SEARCH_FOLDER } from './publication.ts'
import type { Plugin } from './vite-plugin.ts'

const SEARCH = '\0stepgate-search:'

/** Starlight holds every page to the schema of the team's own documents. */
export function lenientSchema(): Plugin {
  return {
    name: 'stepgate:lenient-schema',
    transform: {
      filter: { id: /virtual:starlight\/collection-config$/ },
      handler: (code) =>
        `import { admitRunbooks } from ${JSON.stringify(path.join(COMPILED, 'site/schema.js'))}\n` +
        code.replace(/(?<=export const collections = )\w+/, 'admitRunbooks($&)'),
    },
  }
}

/** Starlight makes the search dialog itself, so its class is swapped for one that searches through our script. */
export function titlesFirst(): Plugin {
  return {
    name: 'stepgate:titles-first',
    apply: 'build',
    enforce: 'pre',
    resolveId: {
      filter: { id: /^@pagefind\/default-ui$/ },
      async handler(id, importer) {
        const found = importer?.includes('/Search.astro') && (await this.resolve(id, importer))
        return found && !found.external ? SEARCH + found.id : undefined
      },
    },
    load: {
      filter: { id: /stepgate-search:/ },
      handler: (id) => `import { PagefindUI as Dialog } from ${JSON.stringify(id.slice(SEARCH.length))}
        export class PagefindUI extends Dialog {
          constructor(options) { super({ ...options, bundlePath: options.bundlePath + '..${SEARCH_FOLDER}/' }) }
        }`,
    },
  }
}
