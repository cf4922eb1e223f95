import { createHash, randomBytes, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { API_PREFIX, TOKEN_HEADER, TOKEN_PROTOCOL_PREFIX } from '../../src/site/contract/routes.ts'

/** The token has 256 bits, since it is all that stands between another user of this machine and a shell. */
const TOKEN_BYTES = 32

export interface Access {
  /** The only Host header that is accepted, as `127.0.0.1:PORT`. */
  host: string
  token: string
}

export function newToken(): string {
  return randomBytes(TOKEN_BYTES).toString('hex')
}

/**
 * The one check that every upgrade passes first, and every request but a bare read.
 * @returns Why the request is denied, if it is.
 */
export function denialOf(request: IncomingMessage, { host, token }: Access): string | undefined {
  if (request.headers.host !== host) return `This server answers only at http://${host}.`
  // A browser names no origin when it reads from a page's own.
  if (!readsPage(request) && request.headers.origin !== `http://${host}`)
    return `This server answers only to its own pages.`
  if (!isSame(offeredToken(request), token)) return 'Open the whole address that `stepgate serve` printed.'
  return undefined
}

/** Whether this is how a browser asks for a page, an image or an asset by itself: it cannot add the token to that. */
export function isBareRead(request: IncomingMessage, { host }: Access): boolean {
  return request.headers.host === host && readsPage(request) && request.headers[TOKEN_HEADER] === undefined
}

export function readsPage({ method, url = '', headers }: IncomingMessage): boolean {
  return (method === 'GET' || method === 'HEAD') && headers.upgrade === undefined && !url.startsWith(API_PREFIX)
}

/** A page cannot set headers on a WebSocket, so there the token is offered as a subprotocol. */
function offeredToken({ headers }: IncomingMessage): string {
  if (headers.upgrade === undefined) return String(headers[TOKEN_HEADER] ?? '')
  const protocols = (headers['sec-websocket-protocol'] ?? '').split(/\s*,\s*/)
  return protocols.find((name) => name.startsWith(TOKEN_PROTOCOL_PREFIX))?.slice(TOKEN_PROTOCOL_PREFIX.length) ?? ''
}

function isSame(offered: string, token: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest()
  return timingSafeEqual(digest(offered), digest(token))
}
