import type { HiddenAnswer } from '../../cells/terminal/keyboard.ts'

/** The hidden answers of one attempt that no variable is known to hold, so that only a program may have them. */
export class HiddenAnswers {
  #answers: HiddenAnswer[] = []

  get left(): readonly HiddenAnswer[] {
    return this.#answers
  }

  add(answer: HiddenAnswer): void {
    this.#answers.push(answer)
  }

  /** Leaves out those that this value is made from, as it is asked for under its own name, or is no secret. */
  settle(value: string): void {
    const isSource = ({ keys, reading }: HiddenAnswer): boolean =>
      (reading !== undefined && value.includes(reading)) || [...value].every((sign) => keys.includes(sign))
    this.#answers = this.#answers.filter((answer) => !isSource(answer))
  }
}
