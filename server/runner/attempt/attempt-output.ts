import { printable } from '../../../src/report/printable.ts'
import type { Masker } from '../../../src/secrets/masker.ts'
import type { Channel } from '../../cells/terminal/terminal.ts'
import { MAX_RECORDED_CHARACTERS, type Recording } from '../../store/recording.ts'
import type { Ledger, Viewer } from '../live/ledger.ts'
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

  /** Writes the terminal's text so that none of it waits for later output. */
  writeNow(text: string): void {
    this.#display.write(text, 'terminal')
    this.#display.endChannel('terminal')
    this.flush()
  }

  end(): void {
    this.#display.end()
    this.flush()
  }
}

/** An attempt's output on its way to the recording and the viewers. It can be held back until its secrets are known. */
export class AttemptOutput {
  /** The viewer who has typed last. */
  typist?: Viewer
  readonly #to: Destinations
  readonly #open: Masking
  /** `preview` is for those who have asked to see held output, and is masked only by the secrets known so far. */
  #held?: { pieces: Piece[]; size: number; preview: Masking }
  #isReleasing = false
  /** The echo that the record does not have yet: who has been shown it, and the masking on its way to them. */
  #echo?: { typists: Set<Viewer>; masking: Masking }
  /** Those who have already seen what is being sent. */
  #except?: ReadonlySet<Viewer>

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
    this.#keep(piece)
    this.#held.preview.write(...piece)
  }

  /** Shows the echo of typing to the typist alone. One who does not see held output does not see this either. */
  showTypist(text: string): void {
    const { attempt, masker, reveals } = this.#to
    const { typist } = this
    if (!typist || (this.#held && !reveals.sees(typist, attempt))) return
    ;(this.#held?.preview ?? this.#open).writeNow('')
    const typists = this.#echo?.typists ?? new Set<Viewer>()
    const give = (masked: string): void => typists.forEach((viewer) => viewer.output(attempt, masked))
    this.#echo ??= { typists, masking: new Masking(masker, give) }
    typists.add(typist)
    this.#echo.masking.write(text, 'terminal')
  }

  showOthers(text: string): void {
    const masking = this.#held?.preview ?? this.#open
    this.#echo?.masking.end()
    masking.flush()
    this.#except = this.#echo?.typists
    this.#keep([text, 'terminal'])
    masking.writeNow(text)
    this.#except = this.#echo = undefined
  }

  #keep(piece: Piece): void {
    if (!this.#held) return
    this.#held.size += piece[0].length
    if (this.isOverfull) this.#held.pieces = []
    else this.#held.pieces.push(piece)
  }

  hold(): void {
    const { attempt, masker, reveals, onText } = this.#to
    this.flush()
    const preview = (...[text, from]: Piece): void => {
      reveals.add(attempt, text, this.#except)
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
      if (this.#isReleasing ? !reveals.sees(viewer, attempt) : !this.#except?.has(viewer)) viewer.output(attempt, text)
    if (wasRecording && recording.problem) ledger.output(attempt, `\x1b[0m\r\n[stepgate: ${recording.problem}]\r\n`)
  }
}
