import type { Nodes } from 'mdast'
import { type DocumentSymbol, Range, SymbolKind } from 'vscode-languageserver'
import { childrenOf } from '../../src/runbook/syntax/tree.ts'

/** The steps, loops, includes, symptoms and rollbacks at or below this node. */
export function outlineOf(node: Nodes): DocumentSymbol[] {
  const { position, data } = node
  const planned = data?.stepgate && 'kind' in data.stepgate ? data.stepgate : undefined
  const children = planned?.kind === 'include' ? [] : childrenOf(node).flatMap(outlineOf)
  if (!planned || !position || planned.kind === 'cell' || planned.kind === 'confirmation') return children
  const { start, end } = position
  const range = Range.create(start.line - 1, start.column - 1, end.line - 1, end.column - 1)
  const name =
    planned.kind === 'loop'
      ? `For each ${planned.item} of ${planned.of}`
      : planned.kind === 'rollback'
        ? 'Rollback'
        : planned.title
  const kind =
    planned.kind === 'step'
      ? SymbolKind.Function
      : planned.kind === 'loop' || planned.kind === 'include'
        ? SymbolKind.Namespace
        : SymbolKind.Event
  return [
    {
      name: name || 'Untitled',
      detail: planned.kind === 'step' ? planned.id : undefined,
      kind,
      range,
      selectionRange: Range.create(range.start, range.start),
      children,
    },
  ]
}
