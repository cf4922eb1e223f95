// Importing this file makes the worker match input patterns, since a slow pattern would freeze the page.
import { firstMismatch, limitPatternsWith, PATTERN_LIMIT_MS, type Match } from '../../plan/inputs.ts'
import { askChecker } from './checker.ts'

const answers = new Map<string, Match>()

/** Thrown to interrupt work that needs an answer which the worker has not given yet. */
class AnswerPending extends Error {
  readonly answered: Promise<unknown>

  constructor(answered: Promise<unknown>) {
    super('A pattern is still being matched.')
    this.answered = answered
  }
}

limitPatternsWith((pattern, items) => {
  const key = JSON.stringify([pattern, items])
  const known = answers.get(key)
  if (known !== undefined) return known
  const asked = askChecker<Match>({ pattern, items }, PATTERN_LIMIT_MS)
  throw new AnswerPending(asked.then((match) => answers.set(key, match ?? firstMismatch(pattern, items))))
})

/** Does work that checks inputs, and begins it again each time that it has had to wait for the worker. */
export async function withPatterns<T>(work: () => T): Promise<T> {
  for (;;) {
    try {
      return work()
    } catch (error) {
      if (!(error instanceof AnswerPending)) throw error
      await error.answered
    }
  }
}
