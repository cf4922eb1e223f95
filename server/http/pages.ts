import { lookup } from 'mrmime'
import fs from 'node:fs'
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

const NAMED_BY_CONTENT = /^\/_astro\/|-[A-Z\d]{8}\.js$/

/** Answers for pages, the images that they name and our own compiled assets, and for no other file. */
export async function pageHandler(documents: Documents, mode: ServerMode, compiled: string): Promise<Handler> {
  const entry = pathToFileURL(path.join(compiled, 'app/server/entry.mjs')).href
  const { renderFrame } = (await import(entry)) as App
  // The assets are held in memory, so that compiling again in a clone does not break a running server.
  const assets = new Map([
    ...assetsIn(path.join(compiled, 'app/client'), '/'),
    ...assetsIn(path.join(compiled, 'browser'), '/_stepgate/'),
  ])

  return async (request, response) => {
    const [, address = '', query = ''] = /^([^?]*)(.*)$/.exec(request.url ?? '') ?? []
    const wanted = decodeAddress(address)
    const asset = assets.get(wanted)
    if (asset && NAMED_BY_CONTENT.test(wanted)) response.setHeader('cache-control', 'max-age=31536000, immutable')
    if (asset) return void response.writeHead(200, { 'content-type': asset.type }).end(asset.bytes)

    const image = documents.images.get(wanted)
    const type = lookup(image ?? '')
    if (image && type?.startsWith('image/') && documents.folder.holds(image)) {
      // An SVG that is opened by itself is a document, and could hold a script.
      const headers = {
        'content-type': type,
        'content-security-policy': "sandbox; default-src 'none'; style-src 'unsafe-inline'",
      }
      const bytes = fs.readFileSync(image)
      return void response.writeHead(200, headers).end(bytes)
    }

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

function assetsIn(folder: string, prefix: string): [string, { type: string; bytes: Buffer }][] {
  return fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).flatMap((name) => {
    const type = lookup(name)
    return type ? [[prefix + name, { type, bytes: fs.readFileSync(path.join(folder, name)) }]] : []
  })
}
