// Starts `stepgate serve` in a sandbox, and talks to it as a page would.
import http from 'node:http'
import { WebSocket } from 'ws'
import {
  API_PREFIX,
  SOCKET_PATH,
  SOCKET_PROTOCOL,
  TOKEN_HEADER,
  TOKEN_PROTOCOL_PREFIX,
} from '../../src/site/contract/routes.ts'
import type { Sandbox } from './sandbox.ts'

/** A header that is given as undefined is left out. */
type Headers = Record<string, string | undefined>

export class Server {
  readonly origin: string
  readonly token: string

  /** @param address As `stepgate serve` prints it. */
  constructor(address: string) {
    const { origin, hash } = new URL(address)
    this.origin = origin
    this.token = hash.replace('#token=', '')
  }

  /** The address of a page, such as `/tour/`, with the token. */
  addressOf(page: string) {
    return `${this.origin}${page}#token=${this.token}`
  }

  /** Unlike `fetch`, sends the path and the Host header as they are given. */
  send(method: string, path: string, headers: Headers = {}, body?: string) {
    return new Promise<{ status: number; headers: http.IncomingHttpHeaders; text: string }>((resolve, reject) => {
      const request = http.request(this.origin, { method, path, headers: given(headers), agent: false }, (reply) => {
        let text = ''
        reply.setEncoding('utf8').on('data', (piece) => (text += piece))
        reply.on('end', () => resolve({ status: reply.statusCode!, headers: reply.headers, text }))
      })
      request.on('error', reject).end(body)
    })
  }

  /** Reads a page with the token. */
  get(path: string, headers: Headers = {}) {
    return this.send('GET', path, { [TOKEN_HEADER]: this.token, ...headers })
  }

  post(route: string, body: unknown, headers: Headers = {}) {
    const all = { origin: this.origin, [TOKEN_HEADER]: this.token, ...headers }
    return this.send('POST', API_PREFIX + route, all, JSON.stringify(body))
  }

  async call(route: string, body: unknown) {
    const { status, text } = await this.post(route, body)
    if (status !== 200) throw new Error(`${status}: ${text}`)
    return JSON.parse(text)
  }

  async startRun(page: string, inputs = {}): Promise<{ run: string; joined: boolean }> {
    const { version } = await this.call('version', { page })
    return this.call('start', { page, version, inputs })
  }

  /** With an empty token, offers none. */
  socket(run: string, headers: Headers = {}, token = this.token) {
    const protocols = [SOCKET_PROTOCOL, ...(token ? [TOKEN_PROTOCOL_PREFIX + token] : [])]
    const address = `${this.origin.replace('http', 'ws')}${SOCKET_PATH}?run=${run}`
    return new WebSocket(address, protocols, { headers: given({ origin: this.origin, ...headers }) })
  }
}

function given(headers: Headers) {
  return Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined)) as Record<
    string,
    string
  >
}

/** The server ends with the sandbox. */
export async function serve(box: Sandbox, path = '.', env?: NodeJS.ProcessEnv, port = '0', more: string[] = []) {
  const started = box.start(['serve', path, '--port', port, '--no-open', ...more], env)
  const address = await new Promise<string>((resolve, reject) => {
    started.child.stdout.on('data', () => started.seen.stdout.endsWith('\n') && resolve(started.seen.stdout.trim()))
    void started.done.then(({ exit, stderr }) => reject(new Error(`serve ended with ${exit}: ${stderr}`)))
  })
  return Object.assign(new Server(address), started, { address })
}
