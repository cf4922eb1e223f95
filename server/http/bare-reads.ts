// What is answered without the token. None of it tells anything about the folder to somebody who has read no page.
import { lookup } from 'mrmime'
import fs from 'node:fs'
import type { RequestListener } from 'node:http'
import path from 'node:path'
import { decodeAddress } from '../../src/plan/paths.ts'
import type { Documents } from '../documents/documents.ts'

const NAMED_BY_CONTENT = /^\/_astro\/|-[A-Z\d]{8}\.js$/
/** Its script fetches the page with the token. It is the same for every address, so it does not say which exist. */
const ENTRANCE =
  '<!doctype html><html lang="en"><noscript>Open the whole address that `stepgate serve` printed, with scripts allowed.' +
  '</noscript><script src="/_stepgate/entrance.js"></script>'

/** Answers with one of our own compiled assets, an image at the secret address that a page gave it, or the entrance. */
export function bareReadHandler(documents: Documents, compiled: string): RequestListener {
  // The assets are held in memory, so that compiling again in a clone does not break a running server.
  const assets = new Map([
    ...assetsIn(path.join(compiled, 'app/client'), '/'),
    ...assetsIn(path.join(compiled, 'browser'), '/_stepgate/'),
  ])

  return (request, response) => {
    const wanted = decodeAddress(request.url?.split('?')[0] ?? '')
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

    response.writeHead(403, { 'content-type': 'text/html; charset=utf-8' }).end(ENTRANCE)
  }
}

function assetsIn(folder: string, prefix: string): [string, { type: string; bytes: Buffer }][] {
  return fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).flatMap((name) => {
    const type = lookup(name)
    return type ? [[prefix + name, { type, bytes: fs.readFileSync(path.join(folder, name)) }]] : []
  })
}
