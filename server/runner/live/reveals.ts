import { REPLAY_CHARACTERS } from '../../store/recording.ts'
import type { Viewer } from './ledger.ts'

/** A polled check or a long loop may withhold output without end, and only the latest is of use. */
const MOST_KEPT = 64

/** The output that is held back or withheld, and who has asked to see it. None of this is ever written down. */
export class Reveals {
  readonly #forWholeRun = new WeakSet<Viewer>()
  /** By attempt, oldest first. `viewers` have been shown all of the text. */
  readonly #kept = new Map<number, { text: string; viewers: WeakSet<Viewer>; isOver?: boolean }>()
  readonly #viewers: ReadonlySet<Viewer>

  constructor(viewers: ReadonlySet<Viewer>) {
    this.#viewers = viewers
  }

  add(attempt: number, text: string, except?: ReadonlySet<Viewer>): void {
    const kept = this.#kept.get(attempt) ?? { text: '', viewers: new WeakSet() }
    this.#kept.set(attempt, kept)
    kept.text = (kept.text + text).slice(-REPLAY_CHARACTERS)
    for (const viewer of this.#viewers)
      if (this.sees(viewer, attempt) && !except?.has(viewer)) viewer.output(attempt, text)
  }

  sees(viewer: Viewer, attempt: number): boolean {
    return this.#forWholeRun.has(viewer) || this.#kept.get(attempt)?.viewers.has(viewer) === true
  }

  /** Keeps the text of an attempt that has ended, if some of it was withheld. */
  end(attempt: number, isWithheld: boolean): void {
    const kept = this.#kept.get(attempt)
    if (!kept || !isWithheld) return void this.#kept.delete(attempt)
    kept.isOver = true
    for (const viewer of this.#viewers)
      if (this.sees(viewer, attempt)) viewer.message({ type: 'revealed', attempt, text: kept.text, wasShown: true })
    const over = [...this.#kept].filter(([, { isOver }]) => isOver)
    for (const [oldest] of over.slice(0, -MOST_KEPT)) this.#kept.delete(oldest)
  }

  /** Shows a running attempt's held output, so far and from now on, or an ended attempt's withheld output. */
  reveal(viewer: Viewer, attempt: number, isRunning: boolean): void {
    if (!isRunning) return viewer.message({ type: 'revealed', attempt, text: this.#kept.get(attempt)?.text })
    if (this.sees(viewer, attempt)) return
    this.add(attempt, '')
    const kept = this.#kept.get(attempt)
    kept?.viewers.add(viewer)
    viewer.output(attempt, kept?.text ?? '')
  }

  revealWholeRun(viewer: Viewer, running: Iterable<number>): void {
    for (const attempt of running) this.reveal(viewer, attempt, true)
    this.#forWholeRun.add(viewer)
  }
}
