import { isRollback } from '../run/progress/contingencies.ts'
import type { Attempt } from '../run/state/state.ts'
import type { AttemptRecord } from './json.ts'

export function purposeOf({ cell, contingency }: Pick<Attempt, 'cell' | 'contingency'>): AttemptRecord['purpose'] {
  if (cell.evidence) return 'evidence'
  if (contingency?.kind === 'guard') return 'guard'
  if (contingency) return isRollback(contingency) ? 'rollback' : 'symptom'
  return cell.verify ? 'check' : 'action'
}
