import type { Changes, OpenChanges, OpenVariable, ShellFunction, Variable } from '../../../src/run/state/values.ts'
import type { Masker } from '../../../src/secrets/masker.ts'
import { textOf } from '../../cells/shell/snapshot.ts'

/** What cells have left that holds a secret, and that only this process has. */
export class CellSecrets {
  readonly #masker: Masker
  /** The changes that hold a secret, keyed by the attempt that made them. */
  readonly #withheld = new Map<number, OpenChanges>()
  /** The secrets that cells have made, or that were given again in their place: by attempt, then by variable. */
  readonly #made = new Map<number, Map<string, string>>()

  constructor(masker: Masker) {
    this.#masker = masker
  }

  get isEmpty(): boolean {
    return !this.#withheld.size && !this.#made.size
  }

  remembers(attempt: number, name: string): boolean {
    return this.#withheld.has(attempt) || this.made(attempt, name) !== undefined
  }

  made(attempt: number, name: string): string | undefined {
    return this.#made.get(attempt)?.get(name)
  }

  keepMade(attempt: number, name: string, secret: string): void {
    this.#made.set(attempt, (this.#made.get(attempt) ?? new Map<string, string>()).set(name, secret))
  }

  changesOf(attempt: number): OpenChanges | undefined {
    return this.#withheld.get(attempt)
  }

  /** A cell's changes as the journal is to have them: whatever holds a secret stays here. */
  store(attempt: number, changes: OpenChanges): Changes {
    const sort = <T extends OpenVariable | { text: string }>(
      things: Map<string, T | null> = new Map(),
    ): Record<string, T | (Variable & ShellFunction) | null> | undefined => {
      const entries = [...things].map(([name, thing]) => {
        if (!thing || this.#masker.mayBeStored(textOf(thing))) return [name, thing]
        this.#withheld.set(attempt, changes)
        return [name, { withheld: attempt, exported: 'exported' in thing ? thing.exported : undefined }]
      })
      return entries.length ? Object.fromEntries(entries) : undefined
    }
    return {
      variables: sort(changes.variables),
      functions: sort(changes.functions),
      settings: sort(changes.settings),
      cwd: changes.cwd,
      umask: changes.umask,
    }
  }
}
