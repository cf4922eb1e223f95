import { cleanOutput } from '../../../src/expect/output/text.ts'
import { symptomPattern } from '../../../src/expect/symptom.ts'
import type { Symptom } from '../../../src/plan/plan.ts'
import type { Lookup } from '../../../src/plan/template.ts'
import { withinTime } from '../../system/time-limit.ts'

const LOOK_AFTER_MS = 200
const MAX_UNREAD_CHARACTERS = 1024 * 1024
/** This much is searched again with the next piece of output, so that a match across two pieces is found. */
const OVERLAP_CHARACTERS = 4096
/** A symptom is only advice, so one whose pattern takes longer is dropped rather than waited for. */
const PATTERN_LIMIT_MS = 500

/** Looks for the runbook's symptoms in a cell's output as it comes. Each is reported once. */
export class SymptomFinder {
  readonly #patterns = new Map<Symptom, RegExp>()
  readonly #onMatch: (symptom: Symptom) => void
  #text = ''
  #timer?: NodeJS.Timeout

  constructor(symptoms: Symptom[], lookup: Lookup, onMatch: (symptom: Symptom) => void) {
    this.#onMatch = onMatch
    for (const symptom of symptoms) {
      try {
        if (symptom.match !== undefined) this.#patterns.set(symptom, symptomPattern(symptom.match, lookup))
      } catch {
        // It names a value that this step does not have, so it is not this step's symptom.
      }
    }
  }

  read(text: string): void {
    if (!this.#patterns.size) return
    this.#text += text
    if (this.#text.length > MAX_UNREAD_CHARACTERS) this.look()
    else this.#timer ??= setTimeout(() => this.look(), LOOK_AFTER_MS)
  }

  look(): void {
    this.close()
    const text = cleanOutput(this.#text)
    this.#text = this.#text.slice(-OVERLAP_CHARACTERS)
    for (const [symptom, pattern] of this.#patterns) {
      const isFound = withinTime(PATTERN_LIMIT_MS, () => pattern.test(text))
      if (isFound !== false) this.#patterns.delete(symptom)
      if (isFound) this.#onMatch(symptom)
    }
  }

  close(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
  }
}
