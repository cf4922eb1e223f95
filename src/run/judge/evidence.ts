import type { Cell } from '../../plan/plan.ts'
import type { CellResult } from '../state/events.ts'

/** However an evidence cell has ended, it is only collected. It passes on no value, since it may have stopped half way. */
export function asEvidence(cell: Cell, result: CellResult): CellResult {
  return cell.evidence ? { ...result, outcome: 'collected', changes: undefined } : result
}
