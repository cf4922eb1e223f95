// Makes zx's commands usable at a terminal: they can prompt, and what they print is seen as it comes.
import fs from 'node:fs'
import type { Writable } from 'node:stream'
import { $, log, ProcessPromise } from 'zx'

/** The parts of zx's ProcessPromise that are used here. They are private, which is why zx is pinned. */
interface Command {
  _snapshot: { stdio: unknown; input?: unknown; halt?: boolean }
  _stdin: Writable
  sync: boolean
}

const AT_TERMINAL: typeof $.stdio = ['inherit', 'pipe', 'pipe']

export function useTerminal(terminal: number, mayHoldSecret: boolean): void {
  $.stdio = AT_TERMINAL
  $.verbose = true
  $.log = (entry) => {
    // This writes straight to the terminal, because the cell's own stdout is only what the script prints itself.
    if (entry.kind === 'stdout' && entry.verbose && !mayHoldSecret) fs.writeFileSync(terminal, entry.data)
    else if (entry.kind === 'stderr') log(entry)
  }
  pipeStdinWhenUsed()
}

/**
 * A command reads the terminal unless the script feeds it. zx starts a command before `.pipe()` or `.stdin`
 * can say so, so the start is put off to the end of the statement, or until the script needs the process.
 */
function pipeStdinWhenUsed(): void {
  const prototype = ProcessPromise.prototype as unknown as Record<
    PropertyKey,
    (this: Command, ...args: unknown[]) => unknown
  >
  const { run } = prototype
  const waiting = new WeakSet<Command>()
  const start = (command: Command, isFed: boolean): void => {
    if (!waiting.delete(command)) return
    if (isFed) command._snapshot.stdio = 'pipe'
    run?.call(command)
  }

  prototype.run = function () {
    const options = this._snapshot
    if (options.stdio === AT_TERMINAL && (options.input !== undefined || options.halt)) options.stdio = 'pipe'
    if (options.stdio !== AT_TERMINAL || this.sync) return run?.call(this)
    waiting.add(this)
    this._stdin.once('pipe', () => {
      if (!waiting.has(this))
        throw new Error('This command already reads the terminal. Start it with $({ stdio: "pipe" }).')
      start(this, true)
    })
    queueMicrotask(() => start(this, false))
    return this
  }

  const uses = [
    ['child', false],
    [Symbol.asyncIterator, false],
    ['stdin', true],
    ['on', true],
    ['write', true],
    ['end', true],
  ] as const
  for (const [name, isFed] of uses) {
    const property = Object.getOwnPropertyDescriptor(prototype, name)
    const kind = property?.get ? 'get' : 'value'
    const original = property?.[kind] as (...args: unknown[]) => unknown
    Object.defineProperty(prototype, name, {
      [kind](this: Command, ...args: unknown[]) {
        start(this, isFed)
        return original.apply(this, args)
      },
    })
  }
}
