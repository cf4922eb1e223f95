// The runner's end of a viewer's connection. The socket is in a private folder, which is what keeps others out.
import http from 'node:http'
import type net from 'node:net'
import { WebSocketServer } from 'ws'
import { type ClientMessage, clientMessage, MAX_MESSAGE_BYTES } from '../../../src/run/protocol/messages.ts'
import type { Runner } from '../runner.ts'
import { SocketViewer } from './socket-viewer.ts'

const POLICY_VIOLATION = 1008
const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES })

export function acceptViewer(connection: net.Socket, runner: Runner): void {
  const server = http.createServer((_, response) => response.destroy())
  server.on('upgrade', (request, stream, head) => {
    sockets.handleUpgrade(request, stream, head, (socket) => {
      const via = request.url === '/page' ? 'page' : 'terminal'
      const viewer = new SocketViewer(socket)
      socket.on('error', () => socket.terminate()).on('close', () => runner.detach(viewer))
      socket.on('message', (data) => {
        const message = parse(String(data))
        if (!message) socket.close(POLICY_VIOLATION, 'That is not a message that the runner knows.')
        else if (message.type === 'ack') viewer.acknowledge(message.bytes)
        else runner.receive(message, viewer, via)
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
