import type { Nodes } from 'mdast'
import { type DocumentSymbol, Range, SymbolKind } from 'vscode-languageserver'
import { decisionOf, endingOf } from '../../src/plan/branches.ts'
import type { Case, Contingency, PlanNode } from '../../src/plan/plan.ts'
import { childrenOf } from '../../src/runbook/syntax/tree.ts'

function kindOf(planned: PlanNode | Case | Contingency): SymbolKind {
  if (planned.kind === 'case') return SymbolKind.EnumMember
  if (planned.kind === 'loop' || planned.kind === 'include') return SymbolKind.Namespace
  if (planned.kind !== 'step') return SymbolKind.Event
  return decisionOf(planned) ? SymbolKind.Enum : endingOf(planned) ? SymbolKind.Constant : SymbolKind.Function
}

/** The steps, loops, includes, choices, cases, endings, guards, symptoms and rollbacks at or below this node. */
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
  return [
    {
      name: name || 'Untitled',
      detail: planned.kind === 'step' || planned.kind === 'case' ? planned.id : undefined,
      kind: kindOf(planned),
      range,
      selectionRange: Range.create(range.start, range.start),
      children,
    },
  ]
}
