// Says why an expression is not true: which item broke it, and which values were seen.
import type { ASTNode } from '@marcbachmann/cel-js'
import { plural } from '../output/text.ts'
import { CelError, evaluate, holds, scopeWithin, turnsOf, type Scope } from './evaluate.ts'
import { bindingIn, isLiteral, loopIn, textOf, type Loop } from './syntax.ts'
import { show } from './values.ts'

interface Reason {
  items: string[]
  facts: string[]
}

function operandsOf(node: ASTNode): ASTNode[] {
  if (node.op === 'call') return node.args[0] === 'has' ? [] : node.args[1]
  if (node.op === 'rcall') return node.args[2].length ? [node.args[1], ...node.args[2]] : []
  return ['==', '!=', '<', '<=', '>', '>=', 'in'].includes(node.op) ? (node.args as ASTNode[]) : []
}

function firstCondition(node: ASTNode): ASTNode {
  return node.op === '&&' ? firstCondition(node.args[0]) : node
}

function explainLoop(loop: Loop, scope: Scope, value: boolean): Reason {
  const { name, range, body } = loop
  const turns = turnsOf(loop, scope)
  if (!turns.length) return { items: scope.items(), facts: [`${textOf(range)} is empty`] }
  const isDecidedByOne = name === (value ? 'exists' : 'all')
  // In `exists(c, c.type == "Ready" && …)`, the item that meets the first condition is the one that was meant.
  const [test, outcome] = isDecidedByOne ? [body, value] : [firstCondition(body), true]
  const meant = turns.find((turn) => holds(test, turn) === outcome)
  if (meant && (isDecidedByOne || name === 'exists')) return explain(body, meant, value)
  const count = turns.filter((turn) => holds(body, turn)).length
  const facts = [`${textOf(body)} holds for ${count} of the ${plural(turns.length, 'item')} in ${textOf(range)}`]
  const [only] = turns.length === 1 && count === 0 ? turns : []
  return only ? explain(body, only, false) : { items: scope.items(), facts }
}

/** `value` is what the node came to. */
function explain(node: ASTNode, scope: Scope, value: boolean): Reason {
  if (node.op === '!_') return explain(node.args, scope, !value)
  if (node.op === '?:') return explain(node.args[holds(node.args[0], scope) ? 1 : 2], scope, value)
  if (node.op === '&&' || node.op === '||') {
    const [left, right] = node.args
    if (value === (node.op === '||')) return explain(holds(left, scope) === value ? left : right, scope, value)
    const [first, second] = [explain(left, scope, value), explain(right, scope, value)]
    return { items: [...new Set([...first.items, ...second.items])], facts: [...first.facts, ...second.facts] }
  }
  const [loop, binding] = [loopIn(node), bindingIn(node)]
  if (loop) return explainLoop(loop, scope, value)
  if (binding) return explain(binding.body, scopeWithin(binding, scope), value)
  const seen = operandsOf(node).filter((operand) => !isLiteral(operand))
  const facts = (seen.length ? seen : [node]).map((each) => `${textOf(each)} is ${show(evaluate(each, scope))}`)
  return { items: scope.items(), facts }
}

function describeReason({ items, facts }: Reason): string {
  const place = items.length ? `for ${items.join(', ')}, ` : ''
  return place + [...new Set(facts)].join(' and ').replace(/\.$/, '')
}

/** Gives nothing if the expression is true, and otherwise words that follow "but". */
export function problemWith(tree: ASTNode, scope: Scope, allowsEmpty: boolean): string | undefined {
  try {
    if (!holds(tree, scope)) return describeReason(explain(tree, scope, false))
    const lack = allowsEmpty ? undefined : scope.evidence.lack()
    return lack && `${lack}. If it may be empty, test its size() first or add allow-empty`
  } catch (error) {
    if (!(error instanceof CelError)) throw error
    return describeReason({ items: error.items, facts: [error.message] })
  }
}
