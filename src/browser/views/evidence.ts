import { recollectionOf } from '../../plan/evidence-cells.ts'
import { attemptsOfContingency } from '../../run/progress/contingencies.ts'
import type { RunState } from '../../run/state/state.ts'
import { progressOfAttempt } from './cell.ts'
import { cellButton } from './choices.ts'
import type { ShownCell } from './parts.ts'
import type { Offering } from './run-page.ts'

/** An evidence cell shows what it collected last, and has a button to collect again. Any other cell stays as it is. */
export function latestCollection(page: Offering, state: RunState, shown: ShownCell): [ShownCell, control?: unknown] {
  const { stepRun, cell, attempt: first, status } = shown
  const evidence = stepRun && recollectionOf(stepRun.step)
  if (!evidence || !cell?.evidence || !first || status !== 'collected') return [shown]
  const part = evidence.parts.indexOf(cell)
  const again = attemptsOfContingency(state, stepRun, evidence)[part]
  const latest = { ...shown, ...progressOfAttempt(again && again.id > first.id ? again : first) }
  if (latest.status === 'running')
    return [latest, cellButton(page, 'Stop this cell', { type: 'stop', attempt: again?.id })]
  const request = { type: 'symptom', key: stepRun.key, symptom: evidence.id, part, seen: state.seen } as const
  return [latest, cellButton(page, 'Collect again', request)]
}
