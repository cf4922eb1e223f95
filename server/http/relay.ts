// Joins a page's socket to a run's runner. The bytes pass unread: it is the runner that validates and decides.
import type { IncomingMessage } from 'node:http'
import net from 'node:net'
import type { Duplex } from 'node:stream'
import { WebSocketServer } from 'ws'
import { errorMessage } from '../../src/plan/wording.ts'
import { SOCKET_PROTOCOL, SOCKET_REFUSED } from '../../src/site/contract/routes.ts'
import { PATIENCE_MS, reachRunner } from '../runner/connection/connect.ts'
import { viewerPath } from '../system/actor.ts'
import type { ServerMode } from './mode.ts'

/** WebSocket allows a closing reason 123 bytes. */
const MAX_REASON_BYTES = 120
/** This holds a few frames of output. */
const BUFFER_BYTES = 256 * 1024

// Left to itself, ws would choose the first protocol offered, which could be the token.
const refusals = new WebSocketServer({ noServer: true, maxPayload: 1, handleProtocols: () => SOCKET_PROTOCOL })

export async function relay(request: IncomingMessage, page: Duplex, run: string, mode: ServerMode): Promise<void> {
  try {
    const runner = await reachRunner(mode.admit(run), 'page', (path) => passOn(request, page, path))
    if (page.destroyed) return void runner.destroy()
    runner.on('close', () => page.end(() => page.destroy()))
    page.on('close', () => runner.destroy()).pipe(runner)
  } catch (error) {
    // A browser shows its page nothing of a refused upgrade, but it does show why a socket was closed.
    refusals.handleUpgrade(request, page, Buffer.alloc(0), (socket) => {
      const reason = Buffer.from(errorMessage(error)).subarray(0, MAX_REASON_BYTES).toString()
      socket.on('error', () => socket.terminate()).close(SOCKET_REFUSED, reason)
    })
  }
}

/** Asks the runner for the page's upgrade, and sends the page all that it answers. Gives nothing if it does not answer. */
function passOn({ headers }: IncomingMessage, page: Duplex, path: string): Promise<net.Socket | undefined> {
  const { promise, resolve } = Promise.withResolvers<net.Socket | undefined>()
  // One buffer serves for every read, since a new one for each keeps the garbage collector as busy as the runner.
  const buffer = Buffer.allocUnsafe(BUFFER_BYTES)
  const callback = (size: number): boolean => {
    clearTimeout(timer)
    resolve(runner)
    // Reading stops until the page has these bytes, because the next read overwrites them.
    page.write(buffer.subarray(0, size), () => runner.resume())
    return false
  }
  const runner = net.connect({ path, onread: { buffer, callback } })
  const timer = setTimeout(() => runner.destroy(), PATIENCE_MS)
  runner.on('error', () => runner.destroy()).on('close', () => (clearTimeout(timer), resolve(undefined)))
  // The page's other headers stay here, since one of them holds the token.
  const upgrade = [
    `GET ${viewerPath('page')} HTTP/1.1`,
    'Host: runner',
    'Connection: Upgrade',
    `Sec-WebSocket-Protocol: ${SOCKET_PROTOCOL}`,
    ...['upgrade', 'sec-websocket-key', 'sec-websocket-version'].map((name) => `${name}: ${headers[name] ?? ''}`),
  ]
  runner.write(`${upgrade.join('\r\n')}\r\n\r\n`)
  return promise
}
