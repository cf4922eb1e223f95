import type { Attempt } from '../../run/state/state.ts'
import type { ClientMessage } from '../../run/protocol/messages.ts'
import { call } from '../server/call.ts'
import { OutputElement } from './output.ts'

/** One run's output, by attempt. Only running attempts have a terminal, and only those on show are kept after. */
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
