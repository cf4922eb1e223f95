import type { HookParameters } from 'astro'
import { lookup } from 'mrmime'
import fs from 'node:fs'
import path from 'node:path'
import { decodeAddress } from '../../src/plan/paths.ts'
import { OWN_FOLDER } from './addresses.ts'
import type { Publication } from './publication.ts'
import { VIRTUAL_MODULES } from './vite-plugin.ts'

type Server = HookParameters<'astro:server:setup'>['server']

/** `astro dev` has no output folder to copy into. */
export function serveFiles(server: Server, current: () => Promise<Publication>): void {
  server.middlewares.use((request, response, next) => {
    const wanted = decodeAddress(request.url?.split('?')[0] ?? '')
    const start = wanted.indexOf(`${OWN_FOLDER}/`)
    if (start < 0) return next()
    current()
      .then(({ files }) => {
        const name = wanted.slice(start)
        const file = files.get(name)
        if (!file) return next()
        const bytes = fs.readFileSync(file)
        response.writeHead(200, { 'content-type': lookup(name) ?? 'application/octet-stream' }).end(bytes)
      })
      .catch(next)
  })
}

export function watchFolders(server: Server, folders: string[], forget: () => void): void {
  server.watcher.add(folders).on('all', (_, file) => {
    if (!folders.some((folder) => path.join(file, path.sep).startsWith(path.join(folder, path.sep)))) return
    forget()
    for (const { moduleGraph, hot } of Object.values(server.environments)) {
      for (const id of VIRTUAL_MODULES) {
        const module = moduleGraph.getModuleById(id)
        if (module) moduleGraph.invalidateModule(module)
      }
      hot.send({ type: 'full-reload' })
    }
  })
}
