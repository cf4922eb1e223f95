import type { CelAnswer } from '../../plan/condition.ts'
import { errorMessage } from '../../plan/wording.ts'
import { holds } from './evaluate.ts'
import { readExpression } from './read.ts'

/** Judges the expression of `when="cel: …"`. */
export function judgeCelCondition(expression: string, values: Record<string, string | undefined>): CelAnswer {
  const lookup = (name: string): string | undefined => values[name]
  try {
    const { tree } = readExpression(expression, false)
    return holds(tree, { valueOf: () => undefined, lookup, allowsEmpty: false, items: () => [] })
  } catch (error) {
    return { problem: errorMessage(error) }
  }
}
