import type { IncomingMessage, ServerResponse } from 'node:http'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { decodeAddress } from '../../src/plan/paths.ts'
import type { Documents } from '../documents/documents.ts'
import { addressOf } from '../documents/folder.ts'
import { readCreated } from '../store/journal.ts'
import { storedRunIds } from '../store/runs.ts'
import { frameOf } from './frames.ts'
import { sendText } from './reply.ts'
import type { ServerMode } from './mode.ts'
import { RunPages } from './run-pages.ts'

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>
type App = typeof import('../../src/site/app/entry.ts')

/** Answers for the folder's pages, and for no other file. */
export async function pageHandler(documents: Documents, mode: ServerMode, compiled: string): Promise<Handler> {
  const entry = pathToFileURL(path.join(compiled, 'app/server/entry.mjs')).href
  const { renderFrame } = (await import(entry)) as App

  return async (request, response) => {
    const [, address = '', query = ''] = /^([^?]*)(.*)$/.exec(request.url ?? '') ?? []
    const wanted = decodeAddress(address)
    const frame = await frameOf(documents, wanted)
    if (frame) {
      const html = await renderFrame({ ...frame, rehearses: mode.rehearses })
      return void response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(html)
    }
    const page = documents.folder.fileOf(`${wanted}/`) ? `${wanted}/` : pageOfRun(documents, query)
    if (page === undefined) return sendText(response, 404, 'There is no such page.')
    response.writeHead(302, { location: addressOf(page) + query }).end()
  }
}

/** An address that ends in `?run=ID` keeps working after the runbook's file has been renamed. */
function pageOfRun(documents: Documents, query: string): string | undefined {
  const run = new URLSearchParams(query).get('run') ?? ''
  return storedRunIds().includes(run)
    ? new RunPages(documents).pageOf({ run, file: readCreated(run).source.path })
    : undefined
}
