/** A line with no end, such as a progress bar, is printed in pieces of this size. */
const LONGEST_OPEN_LINE = 4096

/**
 * The output of a batch's cells on one screen, each line under its item's name. Only one cell at a time keeps its
 * unfinished line, which may be a prompt, at the cursor, and that cell gets the keyboard.
 */
export class BatchOutput {
  readonly #write: (text: string) => void
  /** The unfinished lines by attempt. The first one is at the cursor. */
  readonly #open = new Map<number, { label: string; text: string }>()
  /** The text that is on the screen before the cursor. */
  #shown: { attempt: number; length: number } | undefined

  constructor(write: (text: string) => void) {
    this.#write = write
  }

  get prompting(): number | undefined {
    return this.#open.keys().next().value
  }

  say(attempt: number, label: string, text: string): void {
    const lines = ((this.#open.get(attempt)?.text ?? '') + text).split('\n')
    const rest = (lines.at(-1)?.length ?? 0) > LONGEST_OPEN_LINE ? '' : (lines.pop() ?? '')
    if (lines.length) {
      const shown = this.#shown
      const whole = lines.map((line) => `${label}${line.replace(/\r$/, '')}\r\n`).join('')
      this.#write(shown?.attempt === attempt ? whole.slice(shown.length) : (shown ? '\r\n' : '') + whole)
      this.#shown = undefined
      this.#open.delete(attempt)
    }
    if (rest) this.#open.set(attempt, { label, text: rest })
    this.#showPrompt()
  }

  end(attempt: number): void {
    const open = this.#open.get(attempt)
    if (open) this.say(attempt, open.label, '\n')
  }

  /** Something else has been printed, so the prompt has to be shown again. */
  resume(): void {
    this.#shown = undefined
    this.#showPrompt()
  }

  #showPrompt(): void {
    const [attempt, open] = this.#open.entries().next().value ?? []
    if (attempt === undefined || !open) return
    const line = open.label + open.text.replace(/\r$/, '')
    this.#write(line.slice(this.#shown?.length ?? 0))
    this.#shown = { attempt, length: line.length }
  }
}
