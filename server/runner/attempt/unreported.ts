// Says which secrets a shell cell may have set, where it has ended without reporting its values.
import type { Cell } from '../../../src/plan/plan.ts'
import { SOURCED, TYPED } from '../../../src/run/progress/lost-secrets.ts'
import type { Attempt, RunState } from '../../../src/run/state/state.ts'
import { noChanges, type Snapshot } from '../../../src/run/state/values.ts'
import { holdsSecret } from '../../../src/secrets/names.ts'
import { settersIn } from '../../../src/secrets/setters.ts'
import type { LiveValues } from '../live/live-values.ts'
import { sourcedFileReader, surroundingsOf } from './surroundings.ts'

/** `isKnown` says that this runner can mask the value, so that only a later one has to ask for it. */
export type Unreported = [name: string, isKnown: boolean]

/** A zx cell has reported each of its secrets as it set it. */
export function unreportedBy(cell: Cell, snapshot: Snapshot, live: LiveValues, hasTyped: boolean): Unreported[] {
  if (cell.lang !== 'sh') return []
  const { plan, masker, env } = live
  const { named, typed, hasUnknown, literals } = settersIn(cell, {
    ...surroundingsOf(cell, plan, snapshot, env),
    readSourced: sourcedFileReader(cell, snapshot, live.lookupIn(snapshot.variables), noChanges()),
  })
  const spelt = literals.filter(([name, value]) => holdsSecret(plan, name, value))
  for (const [, value] of spelt) masker.learn(value)
  const unknown = [...named, ...(hasTyped ? typed : []), ...(hasUnknown ? [SOURCED] : [])]
  return [
    ...new Map([
      ...spelt.map(([name]): Unreported => [name, true]),
      ...unknown.map((name): Unreported => [name, false]),
    ]),
  ]
}

/** The secrets that a cell may have had before its runner died. */
export function secretsOfUnfinished(state: RunState, attempt: Attempt, live: LiveValues): Unreported[] {
  const { cell, values, act, key, hasHiddenAnswer = false } = attempt
  const stepRun = act?.stepRun ?? state.stepRuns.get(key)
  const set = stepRun ? unreportedBy(cell, live.snapshotAt(stepRun, values), live, true) : []
  return hasHiddenAnswer ? [...set, [TYPED, false]] : set
}
