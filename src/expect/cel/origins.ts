// Finds out, from an expression's text, where each of its values comes from. Some rules hold only for the output.
import type { ASTNode } from '@marcbachmann/cel-js'
import { bindingIn, childrenOf, keyOf, loopIn } from './syntax.ts'

/** The names under which an expression sees a cell's output, and their types. A condition sees none of them. */
export const OUTPUT_TYPES = {
  text: 'string',
  lines: 'list<string>',
  json: 'dyn',
  documents: 'list',
  rows: 'list<map<string, string>>',
}
export type OutputName = keyof typeof OUTPUT_TYPES

const KEEP_WHOLE = ['lowerAscii', 'upperAscii', 'replace']

export interface Origin {
  isOutput?: boolean
  /** It is `text`, or was made from it without being parsed. */
  isText?: boolean
  /** It is all of `text`, so that it ends where the output's last line does. */
  isWhole?: boolean
  /** It is an item that a loop has reached, or one of that item's fields. */
  part?: 'item' | 'field'
}

export type Origins = ReadonlyMap<ASTNode, Origin>

/** Documents, and the entries of a list that the author wrote, are only containers for the things that are checked. */
function holdsItems(range: ASTNode): boolean {
  const loop = loopIn(range)
  if (loop) return holdsItems(loop.range)
  return range.op !== 'list' && !(range.op === 'id' && range.args === 'documents')
}

export function originsIn(tree: ASTNode): Origins {
  const origins = new Map<ASTNode, Origin>()
  const visit = (node: ASTNode, bound: ReadonlyMap<string, Origin>): Origin => {
    const origin = originOf(node, bound)
    origins.set(node, origin)
    return origin
  }
  const originOf = (node: ASTNode, bound: ReadonlyMap<string, Origin>): Origin => {
    if (node.op === 'id') {
      const isText = node.args === 'text'
      return bound.get(node.args) ?? { isOutput: Object.hasOwn(OUTPUT_TYPES, node.args), isText, isWhole: isText }
    }
    const [loop, binding] = [loopIn(node), bindingIn(node)]
    if (binding) return visit(binding.body, new Map(bound).set(binding.name, visit(binding.value, bound)))
    if (loop) {
      const range = visit(loop.range, bound)
      const inner = new Map(bound).set(loop.variable, { ...range, part: holdsItems(loop.range) ? 'item' : undefined })
      if (loop.filter) visit(loop.filter, inner)
      const body = visit(loop.body, inner)
      return { isOutput: range.isOutput || body.isOutput, isText: loop.name === 'map' ? body.isText : range.isText }
    }
    const children = childrenOf(node).map((child) => visit(child, bound))
    const isParsed = node.op === 'call' && node.args[0].startsWith('from')
    const isField = keyOf(node) !== undefined || (node.op === 'rcall' && node.args[0] === 'orValue')
    return {
      isOutput: children.some(({ isOutput }) => isOutput),
      isText: !isParsed && children.some(({ isText }) => isText),
      isWhole: node.op === 'rcall' && KEEP_WHOLE.includes(node.args[0]) && children[0]?.isWhole,
      part: isField && children[0]?.part ? 'field' : undefined,
    }
  }
  visit(tree, new Map())
  return origins
}
