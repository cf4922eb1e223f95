import { once } from 'node:events'
import fs from 'node:fs'
import http from 'node:http'
import type { AddressInfo } from 'node:net'
import path from 'node:path'
import type { Duplex } from 'node:stream'
import { SOCKET_PATH } from '../../src/site/contract/routes.ts'
import { Documents } from '../documents/documents.ts'
import type { Folder } from '../documents/folder.ts'
import { Refusal } from '../system/refusal.ts'
import { denialOf, isBareRead, newToken, readsPage, type Access } from './access.ts'
import { bareReadHandler } from './bare-reads.ts'
import { checkFilling, NO_FILLING } from './filling.ts'
import type { ServerMode } from './mode.ts'
import { pageHandler } from './pages.ts'
import { relay } from './relay.ts'
import { protectiveHeaders, sendText } from './reply.ts'
import { answerApi, routesFor, runId } from './routes.ts'

const LOOPBACK = '127.0.0.1'
/** The number spells STEP on a telephone's keys. */
const USUAL_PORT = 7837

/** @param compiled The folder that holds the compiled `app` and `browser`. */
export async function startServer(
  folder: Folder,
  mode: ServerMode,
  compiled: string,
  port: number | undefined,
  filling = NO_FILLING,
): Promise<Access> {
  const documents = new Documents(folder)
  checkFilling(documents, filling)
  const routes = routesFor(documents, mode, filling)
  const answerPage = await pageHandler(documents, mode, compiled)
  const answerBareRead = bareReadHandler(documents, compiled)
  const hashes = JSON.parse(fs.readFileSync(path.join(compiled, 'app/script-hashes.json'), 'utf8')) as string[]

  const server = http.createServer()
  const access = { host: `${LOOPBACK}:${await listen(server, port)}`, token: newToken() }
  const headers = protectiveHeaders(access.host, hashes)

  async function answer(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    if (isBareRead(request, access)) return answerBareRead(request, response)
    const denial = denialOf(request, access)
    if (denial) return sendText(response, 403, denial)
    return readsPage(request) ? answerPage(request, response) : answerApi(routes, request, response)
  }

  server.on('request', (request, response) => {
    response.setHeaders(headers)
    answer(request, response).catch((error: unknown) => sendError(response, error))
  })

  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy())
    if (denialOf(request, access)) return refuseUpgrade(socket, 403)
    const [address, query] = (request.url ?? '').split('?')
    const { data: run } = runId.safeParse(new URLSearchParams(query).get('run'))
    if (address !== SOCKET_PATH || !run) return refuseUpgrade(socket, 404)
    socket.unshift(head)
    void relay(request, socket, run, mode)
  })

  return access
}

/** With no port given, takes the usual one, or a free one where that is in use. */
async function listen(server: http.Server, port: number | undefined): Promise<number> {
  try {
    await once(server.listen(port ?? USUAL_PORT, LOOPBACK), 'listening')
    return (server.address() as AddressInfo).port
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (port === undefined) return listen(server, 0)
    const reason = code === 'EADDRINUSE' ? 'it is in use' : code
    throw new Refusal(`Cannot listen on port ${port}: ${reason}. Give another, or --port 0 for a free one.`)
  }
}

function sendError(response: http.ServerResponse, error: unknown): void {
  if (!(error instanceof Refusal)) console.error(error)
  if (response.headersSent) response.destroy()
  else if (error instanceof Refusal) sendText(response, 400, error.message)
  else sendText(response, 500, 'The server failed. The terminal in which it runs says why.')
}

function refuseUpgrade(socket: Duplex, status: number): void {
  socket.end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`, () =>
    socket.destroy(),
  )
}
