import type { Channel } from '../cells/terminal.ts'
import { MaskedStream, type Masker } from '../../src/secrets/masker.ts'

/** A pause in the output that a person would not notice before a prompt. */
const SILENCE_MS = 100

/** A cell's output on its way to viewers and to the recording. Each channel is masked apart, since they interleave. */
export class MaskedDisplay {
  readonly #masker: Masker
  readonly #show: (text: string) => void
  readonly #streams = new Map<Channel, MaskedStream>()
  #timer?: NodeJS.Timeout

  constructor(masker: Masker, show: (text: string) => void) {
    this.#masker = masker
    this.#show = (text) => void (text && show(text))
  }

  write(text: string, channel: Channel): void {
    const stream = this.#streams.get(channel) ?? new MaskedStream(this.#masker)
    this.#streams.set(channel, stream)
    this.#show(stream.write(text))
    if (!stream.isHolding) return
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => this.#streams.forEach((held) => this.#show(held.relax())), SILENCE_MS)
  }

  end(): void {
    clearTimeout(this.#timer)
    for (const stream of this.#streams.values()) this.#show(stream.end())
  }
}
