// Importing this file makes the worker match input patterns and judge conditions in CEL. A slow one would freeze the page.
import { judgeCelWith, type CelAnswer } from '../../plan/condition.ts'
import { firstMismatch, limitPatternsWith, PATTERN_LIMIT_MS } from '../../plan/inputs.ts'
import { askChecker } from './checker.ts'
import type { Question } from './worker.ts'

const answers = new Map<string, unknown>()

/** Thrown to interrupt work that needs an answer which the worker has not given yet. */
class AnswerPending extends Error {
  readonly answered: Promise<unknown>

  constructor(answered: Promise<unknown>) {
    super('The worker has yet to answer.')
    this.answered = answered
  }
}

/** `otherwise` answers if the worker cannot be run. @throws AnswerPending */
function answerTo<T>(question: Question, otherwise: () => T): T {
  const key = JSON.stringify(question)
  if (answers.has(key)) return answers.get(key) as T
  const asked = askChecker<T>(question, PATTERN_LIMIT_MS)
  throw new AnswerPending(asked.then((answer) => answers.set(key, answer ?? otherwise())))
}

limitPatternsWith((pattern, items) => answerTo({ pattern, items }, () => firstMismatch(pattern, items)))
judgeCelWith((expression, values) =>
  answerTo<CelAnswer>({ expression, values }, () => ({ problem: 'its code could not be loaded. Reload the page' })),
)

/** Does work that checks inputs or conditions, and begins it again each time that it has had to wait for the worker. */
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
