import { earlierName, earlierSecrets, latestSecrets } from '../../../src/run/progress/lost-secrets.ts'
import type { InputValues } from '../../../src/run/state/events.ts'
import type { RunState, SecretValue } from '../../../src/run/state/state.ts'
import type { Masker } from '../../../src/secrets/masker.ts'

/** The journal says only that a secret has had other values. This knows which of them this runner cannot mask. */
export class EarlierSecrets {
  readonly #state: RunState
  readonly #masker: Masker
  readonly #onReplaced: (name: string) => void
  readonly #lacked: Set<SecretValue>
  /** The value that was last made, or given again, in each variable. */
  readonly #lastMade = new Map<string, string>()
  /** The values that this runner has, and that a later one will ask for as earlier ones. */
  readonly #noted = new Set<string>()
  /** How many attempts there had been when this runner began, and when each input got its value. */
  readonly #beganAt: number
  readonly #givenAt = new Map<string, number>()

  constructor(state: RunState, masker: Masker, onReplaced: (name: string) => void) {
    this.#state = state
    this.#masker = masker
    this.#onReplaced = onReplaced
    this.#lacked = new Set([...state.secrets, ...state.replacedSecrets])
    this.#beganAt = state.attempts.length
  }

  lacks(secret: SecretValue): boolean {
    return this.#lacked.has(secret)
  }

  get holdsValues(): boolean {
    return this.#noted.size > 0
  }

  hasNoted(value: string): boolean {
    return this.#noted.has(value)
  }

  /** Takes a secret that a cell has made, and returns the one that was last made in that variable. */
  replaceMade(name: string, secret: string): string | undefined {
    const before = this.#lastMade.get(name)
    this.#lastMade.set(name, secret)
    return before
  }

  /** Notes that a cell may have put a value in this secret and never reported it. `isAsked` has this runner ask too. */
  noteUnreported(name: string, isAsked: boolean, known: string[] = []): void {
    for (const value of known) this.#noted.add(value)
    this.#onReplaced(name)
    const noted = this.#state.replacedSecrets.findLast((secret) => secret.name === name)
    if (noted && isAsked) this.#lacked.add(noted)
  }

  /** Learns the earlier values among those that are given, and returns them as the journal is to have them. */
  take(given: Record<string, string>, secretInputs: ReadonlyMap<string, string>): InputValues {
    const state = this.#state
    const recorded: InputValues = {}
    for (const secret of earlierSecrets(state)) {
      const values = given[earlierName(secret.name)]?.trim()
      if (values === undefined) continue
      recorded[earlierName(secret.name)] = values ? null : ''
      if (values) this.#lacked.delete(secret)
      for (const value of [values, ...values.split(/\s+/)].filter(Boolean)) {
        this.#masker.learnTyped(value)
        this.#noted.add(value)
      }
    }
    for (const made of latestSecrets(state)) {
      const value = Object.hasOwn(given, made.name) && given[made.name]
      const isLast = made === state.secrets.findLast(({ name }) => name === made.name)
      if (value && this.#lacked.delete(made) && isLast) this.#lastMade.set(made.name, value)
    }
    for (const [name, value] of Object.entries(given)) {
      const before = secretInputs.get(name)
      if (before === value) continue
      if (before && state.attempts.length > (this.#givenAt.get(name) ?? this.#beganAt)) this.#onReplaced(name)
      this.#givenAt.set(name, state.attempts.length)
    }
    return recorded
  }
}
