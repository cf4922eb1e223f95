// The runner's end of a viewer's connection. The socket is in a private folder, which is what keeps others out.
import http from 'node:http'
import type net from 'node:net'
import { WebSocketServer, type WebSocket } from 'ws'
import { encodeOutput, MAX_MESSAGE_BYTES } from '../../../src/run/protocol/frames.ts'
import { clientMessage, type ClientMessage, type RunnerMessage } from '../../../src/run/protocol/messages.ts'
import { omissionNotice, REPLAY_CHARACTERS } from '../../store/recording.ts'
import { viewerAt } from '../../system/actor.ts'
import type { Viewer } from '../live/ledger.ts'
import type { Runner } from '../runner.ts'

const POLICY_VIOLATION = 1008
const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES })

export function acceptViewer(connection: net.Socket, runner: Runner): void {
  const server = http.createServer((_, response) => response.destroy())
  server.on('upgrade', (request, stream, head) => {
    sockets.handleUpgrade(request, stream, head, (socket) => {
      const by = viewerAt(request.url)
      const viewer = new SocketViewer(socket)
      socket.on('error', () => socket.terminate()).on('close', () => runner.detach(viewer))
      socket.on('message', (data) => {
        const message = parse(String(data))
        if (!message) socket.close(POLICY_VIOLATION, 'That is not a message that the runner knows.')
        else if (message.type === 'ack') viewer.acknowledge(message.bytes)
        else runner.receive(message, viewer, by)
      })
      runner.attach(viewer)
    })
  })
  server.emit('connection', connection)
  connection.resume()
}

function parse(text: string): ClientMessage | undefined {
  try {
    return clientMessage.parse(JSON.parse(text))
  } catch {
    return undefined
  }
}

/** The limit on unacknowledged output is what a terminal draws in a fraction of a second. */
const WINDOW_BYTES = 1024 * 1024
/** Output kept for a viewer that is behind. Past this the oldest is dropped, since the cell must not wait. */
const BACKLOG_CHARACTERS = 4 * 1024 * 1024
/** A viewer that leaves this much unread is disconnected. It is sent the whole state again when it reconnects. */
const MAX_UNSENT_BYTES = 64 * 1024 * 1024

interface Backlog {
  pieces: string[]
  length: number
  dropped: number
}

/** Sends a run to one viewer, in few frames, and never faster than the viewer acknowledges them. */
export class SocketViewer implements Viewer {
  readonly #socket: Pick<WebSocket, 'send' | 'terminate' | 'bufferedAmount'>
  readonly #backlogs = new Map<number, Backlog>()
  #unacknowledged = 0
  #isFlushDue = false

  constructor(socket: Pick<WebSocket, 'send' | 'terminate' | 'bufferedAmount'>) {
    this.#socket = socket
  }

  output(attempt: number, text: string): void {
    const backlog = this.#backlogs.get(attempt) ?? { pieces: [], length: 0, dropped: 0 }
    this.#backlogs.set(attempt, backlog)
    backlog.pieces.push(text)
    backlog.length += text.length
    if (backlog.length > BACKLOG_CHARACTERS) shorten(backlog)
    if (this.#isFlushDue) return
    this.#isFlushDue = true
    setImmediate(() => {
      this.#isFlushDue = false
      if (this.#unacknowledged < WINDOW_BYTES) this.#flush()
    })
  }

  acknowledge(bytes: number): void {
    this.#unacknowledged = Math.max(0, this.#unacknowledged - bytes)
    if (this.#unacknowledged < WINDOW_BYTES) this.#flush()
  }

  /** A cell's output comes before its verdict, and a verdict does not wait for a slow viewer. */
  message(message: RunnerMessage): void {
    if (this.#socket.bufferedAmount > MAX_UNSENT_BYTES) return this.#socket.terminate()
    if (this.#unacknowledged > BACKLOG_CHARACTERS) this.#backlogs.forEach(shorten)
    this.#flush()
    this.#socket.send(JSON.stringify(message))
  }

  #flush(): void {
    for (const [attempt, { pieces, dropped }] of this.#backlogs) {
      const bytes = Buffer.from((dropped ? omissionNotice(dropped) : '') + pieces.join(''))
      this.#unacknowledged += bytes.length
      if (bytes.length) this.#socket.send(encodeOutput(attempt, bytes))
    }
    this.#backlogs.clear()
  }
}

function shorten(backlog: Backlog): void {
  const end = backlog.pieces.join('').slice(-REPLAY_CHARACTERS)
  Object.assign(backlog, { pieces: [end], length: end.length, dropped: backlog.dropped + backlog.length - end.length })
}
