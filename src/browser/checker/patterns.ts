// Has the worker match input patterns and judge conditions in CEL, since a slow one would freeze the page.
import { mayReadNow, type CelAnswer, type CelJudge } from '../../plan/condition.ts'
import { firstMismatch, limitPatternsWith, PATTERN_LIMIT_MS } from '../../plan/inputs.ts'
import { askChecker } from './checker.ts'
import type { Question } from './worker.ts'

const answers = new Map<string, unknown>()
/** The keys of the answers that depend on the time. They hold only for the work that asked for them. */
const timed = new Set<string>()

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
  if ('expression' in question && mayReadNow(question.expression)) timed.add(key)
  const asked = askChecker<T>(question, PATTERN_LIMIT_MS)
  throw new AnswerPending(asked.then((answer) => answers.set(key, answer ?? otherwise())))
}

/** This may be called only inside `withPatterns`. */
export const judgeCel: CelJudge = (question) =>
  answerTo<CelAnswer>(question, () => ({ problem: 'its code could not be loaded. Reload the page' }))

function forgetTimed(): void {
  for (const key of timed) answers.delete(key)
}

/** Does work that checks inputs or conditions, and begins it again each time that it has had to wait for the worker. */
export async function withPatterns<T>(work: () => T): Promise<T> {
  limitPatternsWith((pattern, items) => answerTo({ pattern, items }, () => firstMismatch(pattern, items)))
  for (;;) {
    try {
      const result = work()
      forgetTimed()
      return result
    } catch (error) {
      if (!(error instanceof AnswerPending)) {
        forgetTimed()
        throw error
      }
      await error.answered
    }
  }
}
