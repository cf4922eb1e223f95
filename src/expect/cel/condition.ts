import type { CelAnswer, CelQuestion } from '../../plan/condition.ts'
import { errorMessage } from '../../plan/wording.ts'
import { holds, NotYetGiven, scopeFor } from './evaluate.ts'
import { readExpression } from './read.ts'

/** Judges the expression of `when="cel: …"`. */
export function judgeCelCondition({ expression, values, unasked, now = Date.now() }: CelQuestion): CelAnswer {
  const lookup = (name: string): string | undefined => {
    if (unasked.includes(name)) throw new NotYetGiven(name)
    return values[name]
  }
  try {
    const read = readExpression(expression, false)
    const scope = scopeFor(read, { valueOf: () => undefined, lookup, columns: read.columns, now })
    const answer = holds(read.tree, scope)
    const lack = scope.evidence.lack()
    return lack ? { problem: `${lack}. If it may be empty, test its size() first` } : answer
  } catch (error) {
    return error instanceof NotYetGiven ? { needs: error.variable } : { problem: errorMessage(error) }
  }
}
