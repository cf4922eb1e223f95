// A reload gives every act the new text of its rollback. That must not turn it on another target than the action's.
import { isAction, type Step } from '../../plan/plan.ts'
import type { Act, RunState } from '../state/state.ts'

/** The words of these cells that may name a target: those that are neither a program nor an option. */
function argumentsIn(cells: Step['parts'] = []): Set<string> {
  const lines = cells.flatMap((cell) =>
    cell.kind === 'cell' && isAction(cell) ? cell.code.split(/(?<!\\)\n|[;&|]/) : [],
  )
  return new Set(lines.flatMap((line) => line.match(/(?<![\w$.{-])[\w][\w.-]*/g)?.slice(1) ?? []))
}

/** A word that an action which passed has in common with its rollback, and that the new text drops from both. */
export function droppedTarget(state: RunState, { id, stepRun }: Act, next: Step | undefined): string | undefined {
  const first = state.attempts[id - 1]
  const outcome = first?.result?.outcome
  // A cell that was copied may have passed without the page seeing it.
  if (!first || (state.isPasted ? outcome === 'failed' : outcome !== 'passed')) return undefined
  const undone = argumentsIn(stepRun.step.rollback?.parts)
  const [willAct, willUndo] = [argumentsIn(next?.parts), argumentsIn(next?.rollback?.parts)]
  return [...argumentsIn(first.step.parts)].find(
    (word) => undone.has(word) && !willAct.has(word) && !willUndo.has(word),
  )
}
