import { errorMessage } from '../../plan/wording.ts'
import type { ClientMessage } from '../../run/protocol/messages.ts'
import type { Attempt } from '../../run/state/state.ts'
import { call } from '../server/call.ts'
import { LiveTerminal, type Pty } from './live.ts'
import { transcriptOf } from './transcript.ts'

/** Holds one run's output by attempt. A running attempt has a terminal, and an ended one is kept only while shown. */
export class Outputs {
  readonly #run: string
  readonly #send: (message: ClientMessage) => void
  readonly #elements = new Map<Attempt, OutputElement>()

  constructor(run: string, send: (message: ClientMessage) => void) {
    this.#run = run
    this.#send = send
  }

  clear(): void {
    for (const element of this.#elements.values()) element.dispose()
    this.#elements.clear()
  }

  write(attempt: Attempt | undefined, data: Uint8Array, isReplay: boolean): void {
    const acknowledge = (): void => this.#send({ type: 'ack', bytes: data.length })
    if (attempt && !attempt.result) this.running(attempt).write(data, isReplay, acknowledge)
    else acknowledge()
  }

  running(attempt: Attempt): OutputElement {
    const element = this.#elementOf(attempt)
    element.goLive({
      keys: (data) => !attempt.result && this.#send({ type: 'keys', attempt: attempt.id, data }),
      resize: (cols, rows) => this.#send({ type: 'resize', cols, rows }),
    })
    return element
  }

  ended(attempt: Attempt): OutputElement {
    const element = this.#elementOf(attempt)
    void element.end(async () => (await call('recording', { run: this.#run, attempt: attempt.id })).text)
    return element
  }

  sweep(): void {
    for (const [attempt, element] of this.#elements) {
      if (!attempt.result || element.isConnected) continue
      element.dispose()
      this.#elements.delete(attempt)
    }
  }

  #elementOf(attempt: Attempt): OutputElement {
    const element = this.#elements.get(attempt) ?? new OutputElement()
    this.#elements.set(attempt, element)
    return element
  }
}

/** One attempt's output: a terminal while it runs, and plain text once it has ended. */
class OutputElement extends HTMLElement {
  #terminal: LiveTerminal | undefined
  #hasEnded = false

  connectedCallback(): void {
    this.#terminal?.open(this)
  }

  goLive(pty: Pty): void {
    if (this.#terminal || this.#hasEnded) return
    this.#terminal = new LiveTerminal(pty)
    this.toggleAttribute('data-live', true)
    if (this.isConnected) this.#terminal.open(this)
  }

  write(data: Uint8Array, isReplay: boolean, done: () => void): void {
    if (this.#terminal) this.#terminal.write(data, isReplay, done)
    else done()
  }

  override focus(): void {
    this.#terminal?.focus()
  }

  async end(loadRecording: () => Promise<string>): Promise<void> {
    if (this.#hasEnded) return
    this.#hasEnded = true
    this.removeAttribute('data-live')
    const transcript = await loadRecording()
      .catch((error: unknown) => `The output could not be loaded. ${errorMessage(error)}`)
      .then(transcriptOf)
    this.dispose()
    this.replaceChildren(transcript)
    transcript.scrollTop = transcript.scrollHeight
  }

  dispose(): void {
    this.#terminal?.dispose()
    this.#terminal = undefined
  }
}

customElements.define('sg-output', OutputElement)
