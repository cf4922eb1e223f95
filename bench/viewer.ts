import { once } from 'node:events'
import type { WebSocket } from 'ws'
import { decodeOutput } from '../src/run/protocol/frames.ts'
import type { Request, RunnerMessage } from '../src/run/protocol/messages.ts'
import type { RunEvent } from '../src/run/state/events.ts'
import type { Server } from '../test/support/serve.ts'

/** Follows a run over the server's WebSocket as a page does, but draws nothing. */
export class Viewer {
  readonly run: string
  readonly events: RunEvent[] = []
  bytes = 0
  isBusy = true
  readonly #socket: WebSocket

  private constructor(socket: WebSocket, run: string) {
    this.run = run
    this.#socket = socket.on('message', (frame: Buffer, isBinary) => {
      if (isBinary) {
        const { length } = decodeOutput(frame).data
        this.bytes += length
        return socket.send(JSON.stringify({ type: 'ack', bytes: length }))
      }
      const message = JSON.parse(String(frame)) as RunnerMessage
      if (message.type === 'events') this.events.push(...message.events)
      if (message.type === 'busy') this.isBusy = message.busy
      if (message.type === 'reply' && message.refusal) throw new Error(message.refusal)
    })
  }

  static async start(server: Server, page: string): Promise<Viewer> {
    const [{ version }, { newest }] = [await server.call('version', { page }), await server.call('runbook', { page })]
    const { run } = await server.call('start', { page, version, inputs: {}, after: newest })
    const viewer = new Viewer(server.socket(run), run)
    await viewer.until(() => !viewer.isBusy)
    return viewer
  }

  ask(request: Request): void {
    this.isBusy = true
    this.#socket.send(JSON.stringify({ type: 'request', id: 1, request }))
  }

  press(key: string): void {
    this.ask({ type: 'run', key, pace: 'step', seen: this.events.length })
  }

  async until(holds: () => boolean): Promise<void> {
    while (!holds()) await once(this.#socket, 'message')
  }

  close(): void {
    this.#socket.terminate()
  }
}
