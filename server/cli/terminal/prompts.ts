// The two kinds of question that the terminal can ask: a choice, and a text.
import { printable } from '../../../src/report/printable.ts'
import { Cancelled } from './exit.ts'
import type { Screen } from './screen.ts'
import { readTyped, type Wanted } from './typed-text.ts'

export type Option<T> = [value: T, label: string]

interface TextOptions extends Pick<Wanted, 'initial' | 'isSecret' | 'takesLines'> {
  /** Returns the problem with an answer, if it has one. */
  check?: (text: string) => string | undefined | Promise<string | undefined>
}

/** Each method throws `Cancelled` on Ctrl-C. */
export class Prompts {
  readonly screen: Screen
  readonly #signal: AbortSignal

  constructor(screen: Screen, signal: AbortSignal) {
    this.screen = screen
    this.#signal = signal
  }

  async choose<T>(message: string, choices: Option<T>[], initial?: T): Promise<T> {
    const labels = choices.map(([, label]) => printable(label))
    const first =
      initial === undefined
        ? 0
        : Math.max(
            0,
            choices.findIndex(([value]) => value === initial),
          )
    const index = await (this.screen.isPlain
      ? this.#byNumber(printable(message), labels, first)
      : this.#byCursor(printable(message), labels, first))
    return choices[index]?.[0] as T
  }

  /** Asks a yes-or-no question, to which Enter alone says no. */
  agrees(question: string): Promise<boolean> {
    return this.choose(question, [
      [false, 'No'],
      [true, 'Yes'],
    ])
  }

  /** A refused answer stays in the line to be corrected, unless it is a secret or has several lines. */
  async text(message: string, { check, ...options }: TextOptions = {}): Promise<string> {
    let heading = `\n${this.screen.style('cyan', '◆')}  ${printable(message)}`
    for (let { initial } = options; ;) {
      const text = await readTyped(this.screen, this.#signal, { ...options, heading, prompt: '│  ', initial })
      const problem = await check?.(text)
      if (!problem) return text
      heading = this.screen.style('yellow', `▲  ${printable(problem)}`)
      initial = options.isSecret || text.includes('\n') ? undefined : text
    }
  }

  reason(): Promise<string> {
    const check = (text: string): string | undefined => (text.trim() ? undefined : 'Give a reason.')
    return this.text('Why is it safe to go on? This goes on record', { check })
  }

  async #byCursor(message: string, labels: string[], initialValue: number): Promise<number> {
    const { select } = await import('@clack/prompts')
    const options = labels.map((label, value) => ({ value, label }))
    const common = { output: this.screen.stream, signal: this.#signal }
    const answer = await select({ ...common, message, options, initialValue, maxItems: 14 })
    if (typeof answer !== 'number') throw new Cancelled()
    return answer
  }

  async #byNumber(message: string, labels: string[], first: number): Promise<number> {
    const { length } = labels
    const indexOf = (text: string): number => (text.trim() ? Number(text) - 1 : first)
    const onArrow = (line: string, step: number): string =>
      String((((indexOf(line) || 0) + step + length) % length) + 1)
    const prompt = `Choose 1 to ${length} [${first + 1}]: `
    const rows = labels.map((label, index) => `${String(index + 1).padStart(4)}  ${label}`)
    for (let heading = [`\n◆  ${message}`, ...rows].join('\n'); ; heading = '▲  Type one of those numbers.') {
      const index = indexOf(await readTyped(this.screen, this.#signal, { heading, prompt, onArrow }))
      if (index in labels) return index
    }
  }
}
