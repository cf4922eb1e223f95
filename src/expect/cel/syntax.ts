// Answers questions about the syntax tree of a CEL expression.
import type { ASTNode } from '@marcbachmann/cel-js'

/** A macro that goes through a list or the keys of a map, such as `range.all(variable, body)`. */
export interface Loop {
  name: string
  range: ASTNode
  variable: string
  body: ASTNode
  /** In `map` with three arguments, this says which items are taken. */
  filter?: ASTNode
}

/** `cel.bind(name, value, body)` */
export interface Binding {
  name: string
  value: ASTNode
  body: ASTNode
}

const TEXT_COMMENT_OR_BRACKET = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\/\/.*|[()]/g
const LOOPS = ['all', 'exists', 'exists_one', 'filter', 'map']

/** A node's text on one line. Its range leaves out the brackets at its ends, so those are put back. */
export function textOf({ input, range }: ASTNode): string {
  let [open, lacking] = [0, 0]
  const text = input.slice(range.start, range.end).replace(TEXT_COMMENT_OR_BRACKET, (token) => {
    if (token === '(') open++
    else if (token === ')' && open > 0) open--
    else if (token === ')') lacking++
    return token.startsWith('//') ? '' : token
  })
  return '('.repeat(lacking) + text.replace(/\s*\n\s*/g, ' ') + ')'.repeat(open)
}

export function loopIn(node: ASTNode): Loop | undefined {
  if (node.op !== 'rcall' || !LOOPS.includes(node.args[0])) return undefined
  const [name, range, [variable, first, second]] = node.args
  const body = second ?? first
  return variable?.op === 'id' && body
    ? { name, range, variable: variable.args, body, filter: second && first }
    : undefined
}

export function bindingIn(node: ASTNode): Binding | undefined {
  const [name, value, body] = node.op === 'rcall' && node.args[0] === 'bind' ? node.args[2] : []
  return name?.op === 'id' && value && body ? { name: name.args, value, body } : undefined
}

export function childrenOf({ args }: ASTNode): ASTNode[] {
  return [args as unknown].flat(2).filter((each): each is ASTNode => each instanceof Object && 'op' in each)
}

/** The node and all that are under it, each before its children. */
export function nodesIn(node: ASTNode): ASTNode[] {
  return [node, ...childrenOf(node).flatMap(nodesIn)]
}

export function isLiteral(node: ASTNode): boolean {
  return node.op === 'value' || (node.op === 'list' && node.args.every(isLiteral))
}

/** The text that a node spells out, if it is such a literal. */
export function literalText(node: ASTNode | undefined): string | undefined {
  return node?.op === 'value' && typeof node.args === 'string' ? node.args : undefined
}

/** The key that a node reads, if it is spelt out. */
export function keyOf(node: ASTNode): string | undefined {
  if (node.op === '.' || node.op === '.?') return node.args[1]
  return node.op === '[]' || node.op === '[?]' ? literalText(node.args[1]) : undefined
}
