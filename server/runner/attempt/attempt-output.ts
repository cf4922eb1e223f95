import { printable } from '../../../src/report/printable.ts'
import type { Masker } from '../../../src/secrets/masker.ts'
import type { Channel } from '../../cells/terminal/terminal.ts'
import { MAX_RECORDED_CHARACTERS, type Recording } from '../../store/recording.ts'
import type { Ledger } from '../live/ledger.ts'
import type { Reveals } from '../live/reveals.ts'
import { MaskedDisplay, OutputBuffer } from './output.ts'

interface Destinations {
  attempt: number
  masker: Masker
  recording: Recording
  ledger: Ledger
  reveals: Reveals
  /** Is given the output as it comes, held or not, and whether it is a zx cell's command. It must pass none of it on. */
  onText(text: string, isCommand: boolean): void
}

type Piece = [text: string, from: Channel | 'command']

/** Masks pieces of output, and joins them into few frames. */
class Masking {
  readonly #masker: Masker
  readonly #buffer: OutputBuffer
  readonly #display: MaskedDisplay
  readonly #give: (...piece: Piece) => void
  #channel: Channel = 'terminal'

  constructor(masker: Masker, give: (...piece: Piece) => void) {
    this.#masker = masker
    this.#give = give
    this.#buffer = new OutputBuffer((text) => give(text, this.#channel))
    this.#display = new MaskedDisplay(masker, (text, channel) => {
      if (channel !== this.#channel) this.flush()
      this.#channel = channel
      this.#buffer.add(text)
    })
  }

  write(...[text, from]: Piece): void {
    if (from !== 'command') return this.#display.write(text, from)
    this.flush()
    this.#give(`\x1b[2m$ ${printable(this.#masker.mask(text)).replaceAll('\n', '\r\n')}\x1b[22m\r\n`, from)
  }

  flush(): void {
    this.#buffer.flush()
  }

  end(): void {
    this.#display.end()
    this.flush()
  }
}

/** An attempt's output on its way to the recording and the viewers. It can be held back until its secrets are known. */
export class AttemptOutput {
  readonly #to: Destinations
  readonly #open: Masking
  /** `preview` is for those who have asked to see held output, and is masked only by the secrets known so far. */
  #held?: { pieces: Piece[]; size: number; preview: Masking }
  #isReleasing = false

  constructor(to: Destinations) {
    this.#to = to
    this.#open = new Masking(to.masker, (...piece) => this.#send(...piece))
  }

  /** How many characters are held, or undefined while output flows. */
  get heldSize(): number | undefined {
    return this.#held?.size
  }

  get isOverfull(): boolean {
    return (this.#held?.size ?? 0) > MAX_RECORDED_CHARACTERS
  }

  heldText(): string {
    return this.#held?.pieces.map(([text]) => text).join('') ?? ''
  }

  write(...piece: Piece): void {
    if (!this.#held) return this.#open.write(...piece)
    this.#held.size += piece[0].length
    if (this.isOverfull) this.#held.pieces = []
    else this.#held.pieces.push(piece)
    this.#held.preview.write(...piece)
  }

  hold(): void {
    const { attempt, masker, reveals, onText } = this.#to
    this.flush()
    const preview = (...[text, from]: Piece): void => {
      reveals.add(attempt, text)
      onText(text, from === 'command')
    }
    this.#held ??= { pieces: [], size: 0, preview: new Masking(masker, preview) }
  }

  /** Masks and sends what is held or, with `isWithheld`, drops it. */
  endHold(isWithheld: boolean): void {
    const { pieces = [], preview } = this.#held ?? {}
    preview?.end()
    this.#held = undefined
    if (isWithheld) return
    this.#isReleasing = true
    for (const piece of pieces) this.#open.write(...piece)
    this.#open.end()
    this.#isReleasing = false
  }

  flush(): void {
    this.#open.flush()
  }

  end(): void {
    this.#open.end()
  }

  #send(...[text, from]: Piece): void {
    const { attempt, recording, ledger, reveals, onText } = this.#to
    const wasRecording = !recording.problem
    recording.write(text, from === 'command' ? 'terminal' : from)
    if (!this.#isReleasing) onText(text, from === 'command')
    for (const viewer of ledger.viewers)
      if (!this.#isReleasing || !reveals.sees(viewer, attempt)) viewer.output(attempt, text)
    if (wasRecording && recording.problem) ledger.output(attempt, `\x1b[0m\r\n[stepgate: ${recording.problem}]\r\n`)
  }
}
