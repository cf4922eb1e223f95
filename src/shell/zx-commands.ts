// Observes the commands of a zx cell. A pasted cell gets these functions as text, so each must stand alone.

/** The parts of zx's ProcessPromise that are used here. `_snapshot` is private, and older versions keep no `store` in it. */
interface Command {
  _snapshot?: { store?: object; quiet?: boolean; pieces?: string[] }
  /** This is a promise while one of the command's values is. */
  cmd?: unknown
}

/** Returns a function that gives the stdout of each command whose output the script has neither read nor silenced. */
export function trackUnread(prototype: object): () => string {
  const unread = new Map<Command, Uint8Array[]>()
  const before = (name: string, hook: (command: Command) => void): void => {
    const property = Object.getOwnPropertyDescriptor(prototype, name)
    const kind = property?.get ? 'get' : 'value'
    const original = property?.[kind] as (...args: unknown[]) => unknown
    Object.defineProperty(prototype, name, {
      [kind](this: Command, ...args: unknown[]) {
        hook(this)
        return original.apply(this, args)
      },
    })
  }
  before('run', (command) => {
    if (!command._snapshot || command._snapshot.store) return
    // Every way of reading an output goes through these lists, by `reduce` or a loop.
    const watched = (chunks: Uint8Array[]): Uint8Array[] =>
      new Proxy(chunks, {
        get(target, key) {
          if (key === 'reduce' || key === Symbol.iterator) unread.delete(command)
          return Reflect.get(target, key) as unknown
        },
      })
    const stdout: Uint8Array[] = []
    command._snapshot.store = { stdout: watched(stdout), stderr: [], stdall: watched([]) }
    unread.set(command, stdout)
  })
  before('stdout', (command) => unread.delete(command))
  return () => {
    const decoder = new TextDecoder()
    const texts = [...unread].map(([command, chunks]) =>
      command._snapshot?.quiet ? '' : chunks.map((chunk) => decoder.decode(chunk, { stream: true })).join(''),
    )
    return texts.map((text) => (text === '' || text.endsWith('\n') ? text : `${text}\n`)).join('')
  }
}

/**
 * Tells `onStart` of each command as it starts, and returns a function that names the command behind an error.
 * @param mayHoldSecret Whether the script may hold a secret that nobody knows yet. Each `${…}` is then shown as `…`.
 */
export function announceCommands(
  prototype: object,
  mayHoldSecret: boolean,
  onStart: (text: string) => void,
): (error: unknown) => string | undefined {
  const texts = new WeakMap<object, string>()
  const methods = prototype as Record<string, (this: Command, ...args: unknown[]) => unknown>
  const { run, finalize } = methods
  methods.run = function () {
    if (!texts.has(this)) {
      const text = mayHoldSecret || typeof this.cmd !== 'string' ? (this._snapshot?.pieces?.join('…') ?? '…') : this.cmd
      texts.set(this, text)
      onStart(text)
    }
    return run?.call(this)
  }
  methods.finalize = function (output, ...rest) {
    texts.set(Object(output) as object, texts.get(this) ?? '')
    return finalize?.call(this, output, ...rest)
  }
  return (error) => texts.get(Object(error) as object) || undefined
}

/** The word for a script that threw this and never got to look: a command could not be run, or the script is wrong. */
export function neverRan(error: unknown): string | undefined {
  const { exitCode } = Object(error) as { exitCode?: number }
  if (exitCode === 126 || exitCode === 127) return `unrun${exitCode}`
  return [ReferenceError, SyntaxError, TypeError].some((kind) => error instanceof kind) ? 'unrun' : undefined
}

/** Gives the cell a first import, which is evaluated only if the cell and all that it imports could be read. */
export function withStartMark(code: string): string {
  return `import 'data:text/javascript,globalThis.__sg_has_begun=true';${code.replace(/^#!/, '//')}`
}
