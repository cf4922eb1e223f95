import { RunnerClient } from '../../run/protocol/client.ts'
import { decodeOutput } from '../../run/protocol/frames.ts'
import type { ClientMessage, RunnerMessage } from '../../run/protocol/messages.ts'
import { SOCKET_PATH, SOCKET_PROTOCOL, SOCKET_REFUSED, TOKEN_PROTOCOL_PREFIX } from '../../site/contract/routes.ts'
import { storedToken } from '../server/call.ts'
import { Outputs } from '../terminal/outputs.ts'

const RECONNECT_MS = 1000
/** A runner that could not start is likely to fail again, and each try starts a process. */
const RETRY_REFUSED_MS = 10_000
const LOST = 'The connection to the run was lost. Look at where the run stands before you try again.'

/** The page's connection to one run. It connects again whenever it is lost. */
export class RunLink extends RunnerClient {
  readonly id: string
  readonly outputs: Outputs
  /** Why the last runner gave up. The message is kept after reconnecting, so that the operator can read it. */
  fatal: string | undefined
  /** Why the server could not reach a runner. */
  refusal: string | undefined
  readonly #onChange: () => void
  #socket: WebSocket | undefined
  #retry: ReturnType<typeof setTimeout> | undefined
  /** How many reloads the run had had when the page first found it. */
  #reloads: number | undefined

  constructor(id: string, onChange: () => void) {
    super({
      found: ({ reloads }) => {
        if (reloads !== (this.#reloads ??= reloads)) location.reload()
        this.refusal = undefined
        this.outputs.clear()
      },
      // The run is going on, perhaps from a terminal, so what stopped the last runner is over.
      event: ({ type }) => {
        this.fatal = undefined
        // The article shows the text that the run follows, so it has to be fetched again.
        if (type === 'reloaded') location.reload()
      },
      message: onChange,
    })
    this.id = id
    this.#onChange = onChange
    this.outputs = new Outputs(id, (message) => this.send(message))
    this.#connect()
  }

  send(message: ClientMessage): void {
    if (message.type === 'request') this.fatal = undefined
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message))
  }

  close(): void {
    if (this.#socket) this.#socket.onclose = this.#socket.onmessage = null
    this.#socket?.close()
    clearTimeout(this.#retry)
    this.outputs.clear()
  }

  #connect(): void {
    const address = `ws://${location.host}${SOCKET_PATH}?run=${encodeURIComponent(this.id)}`
    const socket = (this.#socket = new WebSocket(address, [SOCKET_PROTOCOL, TOKEN_PROTOCOL_PREFIX + storedToken()]))
    let hasRunnerFailed = false
    socket.binaryType = 'arraybuffer'
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data !== 'string') {
        const output = decodeOutput(new Uint8Array(data))
        return this.outputs.write(this.state?.attempts[output.attempt - 1], output.data, !this.isLive)
      }
      const message = JSON.parse(data) as RunnerMessage
      if (message.type === 'fatal') [this.fatal, hasRunnerFailed] = [message.message, true]
      this.receive(message)
    }
    socket.onclose = ({ code, reason }) => {
      this.lose(LOST)
      this.refusal = code === SOCKET_REFUSED ? reason : undefined
      this.#onChange()
      this.#retry = setTimeout(() => this.#connect(), this.refusal || hasRunnerFailed ? RETRY_REFUSED_MS : RECONNECT_MS)
    }
  }
}
