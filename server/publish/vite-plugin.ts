import type { HookParameters } from 'astro'
import path from 'node:path'
import { COMPILED, type Publication } from './publication.ts'

const CONTENTS: Record<string, (publication: Publication) => unknown> = {
  '\0virtual:stepgate/pages': ({ pages }) => [...pages].map(([page, content]) => [page, JSON.stringify(content)]),
  '\0virtual:stepgate/sidebar': ({ sidebar }) => sidebar,
}
export const VIRTUAL_MODULES = Object.keys(CONTENTS)

/** Gives the pages and the sidebar to the site as data. */
export function vitePlugin(current: () => Promise<Publication>, onSidebar: () => void): Plugin {
  return {
    name: 'stepgate',
    resolveId: { filter: { id: /^virtual:stepgate\// }, handler: (id) => `\0${id}` },
    load: {
      filter: { id: /virtual:stepgate\// },
      async handler(id) {
        // The data is encoded, so that a plugin that searches source text, as for `import.meta.env`, finds no runbook's words.
        const encoded = Buffer.from(JSON.stringify(CONTENTS[id]?.(await current()))).toString('base64')
        return `export default JSON.parse(Buffer.from('${encoded}', 'base64').toString())`
      },
    },
    // Starlight takes route middleware only through its own options, which another integration cannot reach.
    transform: {
      filter: { id: /virtual:starlight\/route-middleware$/ },
      handler(code) {
        onSidebar()
        const middleware = JSON.stringify(path.join(COMPILED, 'site/sidebar.js'))
        return `${code}\nimport { onRequest as runbooks } from ${middleware}\nrouteMiddleware.unshift(runbooks)`
      },
    },
  }
}

/** Vite's type, by way of Astro, since Vite is not a dependency of ours. */
export type Plugin = HookParameters<'astro:server:setup'>['server']['config']['plugins'][number]

/**
 * Astro takes a component's path to be relative to the site where the two share no folder but `/`, as /usr/lib and /tmp
 * do, and then cannot find its styles and scripts. Vite's `/@fs` prefix tells its loader that the path is absolute.
 */
export function distantComponents(): Plugin {
  let load: Plugin['load']
  return {
    name: 'stepgate:distant-components',
    configResolved({ plugins }) {
      load = plugins.find(({ name }) => name === 'astro:build')?.load
    },
    load: {
      order: 'pre',
      filter: { id: /^\/(?!@fs\/).*\.astro\?astro&type=/ },
      handler(id, options) {
        return (typeof load === 'object' ? load.handler : load)?.call(this, `/@fs${id}`, options)
      },
    },
  }
}
