/** Does pieces of work one at a time, in the order in which they were asked for. One that fails holds up no other. */
export class Turns {
  #latest: Promise<unknown> = Promise.resolve()

  run<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#latest.then(work)
    this.#latest = result.catch(() => undefined)
    return result
  }

  /** Waits for all that has been asked for so far. */
  async ended(): Promise<void> {
    await this.#latest
  }
}
