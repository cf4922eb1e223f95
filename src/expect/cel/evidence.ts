// Keeps a verdict from resting on no item. Each place that goes through a list has to meet an item at least once.
import type { ASTNode } from '@marcbachmann/cel-js'
import type { Origins } from './origins.ts'
import { isLiteral, loopIn, textOf } from './syntax.ts'

function isPaired(list: ASTNode): boolean {
  const pairs = list.input.matchAll(/\bsize\(([\w.]+)\)\s*==\s*size\(([\w.]+)\)/g)
  return [...pairs].some(([, ...sides]) => sides.includes(textOf(list)))
}

export class Evidence {
  readonly #origins: Origins
  /** For each list of the expression that has been gone through, whether it has had an item. */
  readonly #hadItem = new Map<ASTNode, boolean>()

  /** A filter that has once left `all` nothing to judge, as for a pod with no condition of the kind. */
  #emptyFilter?: ASTNode

  constructor(origins: Origins) {
    this.#origins = origins
  }

  /** Notes that `use`, which is a macro, a method or an operator, goes through the list that `node` gives. */
  note(use: string, node: ASTNode, { length }: unknown[]): void {
    if (!length && use === 'all' && loopIn(node)?.name === 'filter') this.#emptyFilter ??= node
    if (length > 0 || this.#needsItems(use, node)) this.#hadItem.set(node, length > 0 || !!this.#hadItem.get(node))
  }

  /** Says which list has had no item, in words that follow "but". */
  lack(): string | undefined {
    const [node = this.#emptyFilter] = [...this.#hadItem].find(([, hadItem]) => !hadItem) ?? []
    return node && `${textOf(node)} is empty, and an empty list proves nothing`
  }

  #needsItems(use: string, node: ASTNode): boolean {
    const { isOutput = false, part } = this.#origins.get(node) ?? {}
    // That a node has no taint of some kind is a fact about the node, also where it has no taints at all.
    if (part === 'field' && (use === 'exists' || use === 'in')) return false
    // An item's two lists that have to be equally long, as the halves of a diff, may rightly both be empty.
    if (node.op === '.' && !textOf(node).startsWith('json.') && isPaired(node)) return false
    // Naming the items that a filter has found judges nothing.
    if (use === 'map' && loopIn(node)) return false
    // An input may well be an empty list, and to look something up in it proves nothing about the output.
    return ['in', '==', 'join', 'distinct'].includes(use) ? isOutput && !isLiteral(node) : true
  }
}
