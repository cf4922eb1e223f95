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
 * The one check that every request and every upgrade passes first. All need the token, except for reading a page.
 * @returns Why the request is denied, if it is.
 */
export function denialOf(request: IncomingMessage, { host, token }: Access): string | undefined {
  if (request.headers.host !== host) return `This server answers only at http://${host}.`
  if (readsPage(request)) return undefined
  if (request.headers.origin !== `http://${host}`) return `This server answers only to its own pages.`
  if (!isSame(offeredToken(request), token)) return 'Open the whole address that `stepgate serve` printed.'
  return undefined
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
