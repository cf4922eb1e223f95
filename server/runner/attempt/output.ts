import { MaskedStream, type Masker } from '../../../src/secrets/masker.ts'
import type { Channel } from '../../cells/terminal/terminal.ts'
import { keepHeapSmall } from '../../startup/small-heap.ts'

/** A person would not notice a pause of this length before a prompt. */
const SILENCE_MS = 100

/** A cell's output on its way to viewers and to the recording. Each channel is masked apart, since they interleave. */
export class MaskedDisplay {
  readonly #masker: Masker
  readonly #show: (text: string, channel: Channel) => void
  readonly #streams = new Map<Channel, MaskedStream>()
  #timer?: NodeJS.Timeout

  constructor(masker: Masker, show: (text: string, channel: Channel) => void) {
    this.#masker = masker
    this.#show = (text, channel) => void (text && show(text, channel))
  }

  write(text: string, channel: Channel): void {
    const stream = this.#streams.get(channel) ?? new MaskedStream(this.#masker)
    this.#streams.set(channel, stream)
    this.#show(stream.write(text), channel)
    if (!stream.isHolding) return
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => this.#streams.forEach((held, from) => this.#show(held.relax(), from)), SILENCE_MS)
  }

  /** Releases what one channel still holds. */
  endChannel(channel: Channel): void {
    this.#show(this.#streams.get(channel)?.end() ?? '', channel)
  }

  end(): void {
    clearTimeout(this.#timer)
    for (const [channel, stream] of this.#streams) this.#show(stream.end(), channel)
  }
}

/** This is less than one frame of a screen. */
const BUFFER_MS = 10
/** Each frame wakes the server and the page, which costs more than its bytes do. */
const MOST_CHARACTERS = 256 * 1024

/** Sends the first piece at once and joins those that follow, since each 4 kB piece costs a write and a frame. */
export class OutputBuffer {
  readonly #give: (text: string) => void
  #text = ''
  #timer?: NodeJS.Timeout

  constructor(give: (text: string) => void) {
    this.#give = give
  }

  add(text: string): void {
    this.#text += text
    if (this.#timer && this.#text.length < MOST_CHARACTERS) return
    if (this.#text.length >= MOST_CHARACTERS) keepHeapSmall()
    this.flush()
    this.#timer = setTimeout(() => this.flush(), BUFFER_MS)
  }

  flush(): void {
    const text = this.#text
    clearTimeout(this.#timer)
    this.#timer = undefined
    this.#text = ''
    if (text) this.#give(text)
  }
}
