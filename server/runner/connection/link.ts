import { RunnerClient, type Observer } from '../../../src/run/protocol/client.ts'
import { decodeOutput } from '../../../src/run/protocol/frames.ts'
import type { ClientMessage, Request, RunnerMessage } from '../../../src/run/protocol/messages.ts'
import type { Actor } from '../../../src/run/state/events.ts'
import type { RunState } from '../../../src/run/state/state.ts'
import { actor } from '../../system/actor.ts'
import { Refusal } from '../../system/refusal.ts'
import type { Viewer } from '../live/ledger.ts'
import { ownRun } from './own-run.ts'

export interface LinkObserver extends Observer {
  output?(attempt: number, text: string): void
}

/** A program's connection to a run. It is the same whether the runner is in this process or in its own. */
export class Link extends RunnerClient {
  declare state: RunState
  isDetached = false
  #send: (message: ClientMessage) => void = () => undefined
  #close = (): Promise<void> => Promise.resolve()
  readonly #output: LinkObserver['output']

  constructor(observer: LinkObserver = {}) {
    super(observer)
    this.#output = observer.output?.bind(observer)
  }

  /** A run that has a runner already is always joined there. */
  async connect(id: string, where: 'here' | 'detached', via: Actor['via']): Promise<void> {
    const viewer: Viewer = {
      message: (message) => this.receive(message),
      output: (...args) => this.#output?.(...args),
    }
    const host = where === 'here' ? await ownRun(id, via, true) : undefined
    if (host) {
      this.#send = (message) => message.type !== 'ack' && host.runner.receive(message, viewer, actor(via))
      this.#close = host.close
      host.runner.attach(viewer)
    } else await this.#join(id, via, viewer)
    await this.until(() => this.isLive)
  }

  send(message: ClientMessage): void {
    this.#send(message)
  }

  /** @throws Refusal if the runner refuses. */
  async requestOrRefuse(request: Request): Promise<void> {
    const refusal = await this.request(request)
    if (refusal) throw new Refusal(refusal)
  }

  /** A runner in this process stops its cells and ends. A detached one goes on. */
  close(): Promise<void> {
    return this.#close()
  }

  async #join(id: string, via: Actor['via'], viewer: Viewer): Promise<void> {
    const { connectRunner } = await import('./connect.ts')
    const socket = await connectRunner(id, via)
    this.isDetached = true
    this.#send = (message) => socket.send(JSON.stringify(message))
    this.#close = () => Promise.resolve(socket.terminate())
    socket.on('message', (frame: Buffer, isBinary) => {
      if (!isBinary) return viewer.message(JSON.parse(frame.toString()) as RunnerMessage)
      const { attempt, data } = decodeOutput(frame)
      viewer.output(attempt, new TextDecoder().decode(data))
      this.send({ type: 'ack', bytes: data.length })
    })
    socket.on('close', () => this.lose('The runner has ended unexpectedly.'))
    socket.resume()
  }
}
