const LOOK_EVERY_MS = 250
/** A busy machine can keep a process waiting for a moment, so a shorter gap is no suspension. */
const SUSPENDED_MS = 2000
/** A timer that is this late may have overtaken the news that its cell has ended. */
const LATE_MS = 200

interface Reading {
  steady: number
  wall: number
  cpu: number
}

function read(): Reading {
  const { user, system } = process.cpuUsage()
  return { steady: performance.now(), wall: Date.now(), cpu: (user + system) / 1000 }
}

/**
 * A clock that stands still while this process is suspended. After SIGSTOP the steady clock has gone on, whereas after a
 * machine's sleep only the wall clock may have, so a gap in either counts. It needs `start` for as long as it is asked.
 */
export class AwakeClock {
  #last = read()
  #lostMs = 0
  #suspensions = 0
  #timer?: NodeJS.Timeout

  /** How often the process has been suspended while the clock ran. */
  get suspensions(): number {
    this.#look()
    return this.#suspensions
  }

  start(): this {
    this.#last = read()
    this.#timer ??= setInterval(() => this.#look(), LOOK_EVERY_MS).unref()
    return this
  }

  stop(): void {
    clearInterval(this.#timer)
    this.#timer = undefined
  }

  now(): number {
    this.#look()
    return this.#last.steady - this.#lostMs
  }

  /** Like `setTimeout`, in the time of this clock. Returns the function that cancels it. */
  after(ms: number, onTime: () => void): () => void {
    const end = this.now() + ms
    let timer: NodeJS.Timeout
    const wait = (waitMs: number, isLastWait: boolean): void => {
      const due = performance.now() + waitMs
      timer = setTimeout(() => {
        const [left, isLate] = [end - this.now(), performance.now() - due > LATE_MS]
        if (isLate && !isLastWait) wait(Math.max(left, LATE_MS), true)
        else if (left > 0) wait(left, false)
        else onTime()
      }, waitMs)
    }
    wait(ms, false)
    return () => clearTimeout(timer)
  }

  #look(): void {
    const [last, now] = [this.#last, (this.#last = read())]
    const steadyMs = now.steady - last.steady
    // Time that this process spent computing, as in judging a large output, is no suspension.
    if (Math.max(steadyMs, now.wall - last.wall) - (now.cpu - last.cpu) < SUSPENDED_MS) return
    this.#suspensions++
    this.#lostMs += steadyMs
  }
}
