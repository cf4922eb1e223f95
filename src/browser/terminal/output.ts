import { errorMessage } from '../../plan/wording.ts'
import { LiveTerminal, type Pty } from './live.ts'
import { transcriptOf } from './transcript.ts'

/** One attempt's output: a terminal while it runs, and plain text once it has ended. */
export class OutputElement extends HTMLElement {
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
