// What a run still needs of version 1's progress after that has been replayed.
import type { DueCell } from '../run/engine/drive.ts'
import { startEventOf } from '../run/engine/requests.ts'
import { keptKey } from '../run/progress/parts.ts'
import type { EventBody } from '../run/state/events.ts'
import type { StepRun } from '../run/state/state.ts'
import { scopesAround } from '../run/state/tree.ts'
import type { PasteState } from './progress.ts'

/** Version 1 names a loop's passes by their position. */
export function passesOf(stepRun: StepRun): string {
  return scopesAround(stepRun)
    .map((scope) => (scope.group?.node.kind === 'loop' ? `[${scope.group.passes.indexOf(scope)}]` : ''))
    .join('')
}

export const keyOf = (stepRun: StepRun, part: number | 'typing' | 'skip'): string =>
  `${stepRun.step.id}${passesOf(stepRun)}:${part}`

/** Returns the events that restore this cell's baseline, if version 1 took it and then went back before the cell. */
export function baselineEvents({ state, progress }: PasteState, due: DueCell): EventBody[] {
  const { stepRun, part, cell } = due
  const value = progress.baselines?.[keyOf(stepRun, part)]
  const isTaken = state.kept.has(keptKey(stepRun, part))
  if (value === undefined || isTaken || !cell.keep || cell.capture === undefined) return []
  const start = startEventOf(state, due, undefined)
  const changes = { variables: { [cell.capture]: { value, exported: true } } }
  return [start, { type: 'cell-ended', attempt: start.attempt, outcome: 'passed', verdicts: [], tries: 1, changes }]
}
