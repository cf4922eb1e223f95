/** By default, sshd starts to drop connections once ten are logging in. This leaves room for somebody else's. */
const MAX_IN_FLIGHT = 8
/** A login that takes longer is waiting for a person or for a host that is down, and must not hold up the others. */
const MAX_TURN_MS = 10_000

/** Bounds the logins that are in flight at each server. */
export class LoginQueue {
  readonly #servers = new Map<string, { inFlight: number; waiting: (() => void)[] }>()

  /** Calls `logIn` when it has its turn, which lasts until the login has succeeded or failed. */
  async run<T>(server: string, logIn: () => Promise<T>): Promise<T> {
    const queue = this.#servers.get(server) ?? { inFlight: 0, waiting: [] }
    this.#servers.set(server, queue)
    if (queue.inFlight < MAX_IN_FLIGHT) queue.inFlight++
    else await new Promise<void>((resolve) => queue.waiting.push(resolve))

    const turn = Promise.withResolvers<undefined>()
    const timer = setTimeout(turn.resolve, MAX_TURN_MS, undefined).unref()
    void turn.promise.then(() => {
      clearTimeout(timer)
      const next = queue.waiting.shift()
      if (next) next()
      else queue.inFlight--
    })
    try {
      return await logIn()
    } finally {
      turn.resolve(undefined)
    }
  }
}
