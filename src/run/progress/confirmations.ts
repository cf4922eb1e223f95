// A confirmation covers the values that the person saw. The checks that run again after it may capture others.
import { clip } from '../../expect/output/shown.ts'
import { firstDifference } from '../../expect/output/text.ts'
import { type Cell, isAction } from '../../plan/plan.ts'
import { describeChange } from '../../plan/targets.ts'
import { namesBehind, namesReadBy } from '../actions/dependencies.ts'
import type { Changed } from '../state/events.ts'
import { lookupIn, valuesOf } from '../state/lookup.ts'
import { isDone } from './parts.ts'
import type { Confirmed, RunState, StepRun } from '../state/state.ts'
import { type Values, withChanges } from '../state/values.ts'

/** Values are clipped to keep the question to one paragraph. The whole value is in the check's output above it. */
const WIDEST_VALUE = 200

export function confirm(
  state: RunState,
  stepRun: StepRun,
  earlier: Confirmed | undefined,
  anyValue?: boolean,
): Confirmed {
  const times = (earlier?.times ?? 0) + 1
  return { values: valuesOf(state, stepRun), attempts: state.attempts.length, times, anyValue }
}

/** Describes the values that checks have changed since this part was confirmed, if an action is about to use them. */
export function changedSince(
  state: RunState,
  stepRun: StepRun,
  part: number,
  confirmed: Confirmed | undefined,
): Changed | undefined {
  if (!confirmed || confirmed.anyValue) return undefined
  const repeats = state.attempts
    .slice(confirmed.attempts)
    .filter((attempt) => attempt.key === stepRun.key && !attempt.contingency && attempt.part < part)
  const now = valuesOf(state, stepRun)
  const [before, after] = [textsIn(state, confirmed.values), textsIn(state, now)]
  const set = new Set(repeats.flatMap(({ result }) => Object.keys(result?.changes?.variables ?? {})))
  const differing = [...set].filter((name) => before(name) !== after(name))
  if (!differing.length) return undefined

  const actions = stepRun.step.parts.filter(
    (each, index): each is Cell => isAction(each) && !isDone(stepRun.parts[index]),
  )
  const used = namesBehind(state, namesReadBy(actions, now), state.attempts.length + 1)
  const names = differing.filter((name) => used.has(name))
  if (!names.length) return undefined
  const changes = names.map((name) => {
    const column = firstDifference(before(name), after(name))
    const [from, to] = [before(name), after(name)].map((value) => value && clip(value, WIDEST_VALUE, column))
    return describeChange(name, from, to)
  })
  const changers = repeats.filter(({ values, result }) => {
    const [began, ended] = [textsIn(state, values), textsIn(state, withChanges(values, result?.changes))]
    return names.some((name) => began(name) !== ended(name))
  })
  return {
    text: `The checks ran again after this was confirmed, and changed ${changes.join(' and ')}.`,
    attempt: changers.at(-1)?.id ?? 0,
    isRepeated: confirmed.times > 1,
  }
}

/** Secrets have no text here, and so never count as changed: the person who confirmed did not see them. */
function textsIn(state: RunState, values: Values): (name: string) => string | undefined {
  return (name) => {
    const variable = values.variables.get(name)
    return variable && 'declaration' in variable ? variable.declaration : lookupIn(values, state.inputs)(name)
  }
}
