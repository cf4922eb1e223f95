// Finds what the text of an expression shows to be wrong, so that its author hears of it before a run.
import type { ASTNode } from '@marcbachmann/cel-js'
import { errorMessage } from '../../plan/wording.ts'
import { parseRange } from '../output/versions.ts'
import { evaluate, scopeFor } from './evaluate.ts'
import { ORDERINGS } from './functions.ts'
import { HOW_TO_ORDER, isIsoTime } from './ordering.ts'
import { HOW_TO_DIVIDE } from './overloads.ts'
import { readPattern } from './pattern.ts'
import type { Expression } from './read.ts'
import { childrenOf, isLiteral, literalText, nodesIn, textOf } from './syntax.ts'

export interface Foreseen {
  /** An error stops the check whenever it is reached. A warning is of something that depends on the values. */
  severity: 'error' | 'warn'
  offset: number
  reason: string
  remedy: string
}

/** Says why this part can never be worked out, in words that follow "but". */
function certainProblem(node: ASTNode, expression: Expression): string | undefined {
  const operands = childrenOf(node)
  try {
    const last = literalText(operands.at(-1))
    if (node.op === 'rcall' && node.args[0] === 'matches' && last !== undefined) readPattern(last)
    if (node.op === 'call' && node.args[0] === 'satisfies' && last !== undefined) parseRange(last)
    if ((node.op === 'call' || node.op === '/') && operands.every(isLiteral))
      evaluate(node, scopeFor(expression, { valueOf: () => undefined, lookup: () => undefined, columns: [], now: 0 }))
  } catch (error) {
    return errorMessage(error)
  }
  const isWord = (side: ASTNode): boolean => !isIsoTime(literalText(side) ?? '00:00')
  return ORDERINGS.has(node.op) && operands.some(isWord) ? `it would order text. ${HOW_TO_ORDER}` : undefined
}

/** Whether a division is seen to be of fractions, or of a number whose remainder has been taken off. */
function isExact(division: ASTNode): boolean {
  return nodesIn(division).some(
    (node) =>
      node.op === '%' ||
      (node.op === 'value' && typeof node.args === 'number') ||
      ((node.op === 'call' || node.op === 'rcall') && ['double', 'asApproximateFloat'].includes(node.args[0])),
  )
}

export function foresee(expression: Expression): Foreseen[] {
  return nodesIn(expression.tree).flatMap((node): Foreseen[] => {
    const [offset, problem] = [node.range.start, certainProblem(node, expression)]
    if (problem) {
      const [, why, remedy = 'Correct it'] =
        /^(.*?)(?:\. ((?:Use|Write|Put|Name|In quotes) .*?))?\.?$/s.exec(problem) ?? []
      return [{ severity: 'error', offset, reason: `${textOf(node)} cannot be judged: ${why}.`, remedy: `${remedy}.` }]
    }
    if (node.op !== '/' || isExact(node)) return []
    const reason = `${textOf(node)} stops the check if it divides integers and leaves a remainder.`
    return [{ severity: 'warn', offset, reason, remedy: `${HOW_TO_DIVIDE}.` }]
  })
}
