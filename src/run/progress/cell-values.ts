import type { Contingency } from '../../plan/plan.ts'
import { valuesOf } from '../state/lookup.ts'
import type { RunState, StepRun } from '../state/state.ts'
import type { Values } from '../state/values.ts'
import { valuesForContingency } from './contingencies.ts'
import { valuesForGuard } from './guards.ts'

/** The values that a cell begins with, be it the step's own or one that runs beside it. */
export function valuesForCell(state: RunState, stepRun: StepRun, part: number, contingency?: Contingency): Values {
  if (!contingency) return valuesOf(state, stepRun)
  return contingency.kind === 'guard'
    ? valuesForGuard(state, stepRun, contingency, part)
    : valuesForContingency(state, stepRun, contingency, part)
}
