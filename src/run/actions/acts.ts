// An act is a step run that has started an action, together with the values that it used. Rollbacks and debts belong
// to acts, not steps: a step that drained one node, and after going back drained another, has two things to undo.
import { type Cell, isAction, variableOf } from '../../plan/plan.ts'
import { namesIn } from '../../plan/template.ts'
import { inputsBehind, isOnlyForContingencies, namesReadBy } from './dependencies.ts'
import { lookupIn, valuesOf } from '../state/lookup.ts'
import type { Act, RunState } from '../state/state.ts'
import { compareOrder } from '../state/tree.ts'
import type { Values, Variable } from '../state/values.ts'

/** The name of the working folder in `UsedValues`. No variable can have this name. */
const FOLDER = 'working folder'

/** The values that an act used: as its first action began (`before`), and as its step left them (`after`). */
type UsedValues = { name: string; when: 'before' | 'after'; value: string }[]

/** Gives the cells that undo an act: its rollback's, or those of the step that it owes. */
export type UndoCells = (act: Act) => Cell[]

export const rollbackCells: UndoCells = ({ stepRun }) => stepRun.step.rollback?.parts ?? []

/** Drops each act that its step repeated with the same values, since there is one thing to undo. The order is kept. */
export function distinctActs(state: RunState, acts: Act[], undoCells: UndoCells): Act[] {
  const repeated = new Set<Act>()
  for (const same of Map.groupBy(acts, ({ stepRun }) => stepRun.key).values()) {
    if (same.length < 2) continue
    const used = same.map((act) => usedValues(state, act, undoCells))
    same.forEach((act, index) => {
      if (used.slice(index + 1).some((newer) => !differences(used[index] ?? [], newer).length)) repeated.add(act)
    })
  }
  return acts.filter((act) => !repeated.has(act))
}

/** Returns the values that tell this act from its step's other acts, or from the current inputs (usually none). */
export function ownValues(state: RunState, act: Act, undoCells: UndoCells): Record<string, string> {
  const others = state.acts.filter((other) => other !== act && other.stepRun.key === act.stepRun.key)
  if (!others.length && !act.isReplaced) return {}
  const used = usedValues(state, act, undoCells)
  const differing = others.flatMap((other) => differences(used, usedValues(state, other, undoCells)))
  const { inputs } = state.created.plan
  const outdated = used.filter(({ name, value }) => {
    const now = state.inputs.get(inputs.find((input) => variableOf(input) === name)?.name ?? '')
    return act.isReplaced && typeof now === 'string' && now !== value
  })
  return Object.fromEntries([...outdated, ...differing].map(({ name, value }) => [name, value]))
}

export function describeValues(values: Record<string, string>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}=${/^[\w./:@=+-]+$/.test(value) ? value : JSON.stringify(value)}`)
    .join(', ')
}

/** Whether these values are the ones that the act had. */
export function hasValuesOf(state: RunState, act: Act, undoCells: UndoCells, values: Values): boolean {
  const lookup = lookupIn(values, state.inputs)
  return usedValues(state, act, undoCells).every(
    ({ name, value }) => value === (name === FOLDER ? values.cwd : lookup(name)),
  )
}

/** A value that `one` never had, because its cell failed before setting it, does not count as a difference. */
function differences(one: UsedValues, other: UsedValues): UsedValues {
  return one.filter(
    (used) => !other.some(({ name, when, value }) => name === used.name && when === used.when && value === used.value),
  )
}

function usedValues(state: RunState, act: Act, undoCells: UndoCells): UsedValues {
  const { id, stepRun, before } = act
  const { parts, title, confirm = '' } = stepRun.step
  const after = valuesOf(state, stepRun)
  const actions = parts.filter((part): part is Cell => isAction(part))
  const named = [...namesReadBy(actions, after), ...namesIn(`${title} ${confirm}`)]
  const valuesIn = (when: 'before' | 'after', values: Values, names: Iterable<string>): UsedValues =>
    [...new Set(names)].flatMap((name) => {
      const value = lookupIn(values, state.inputs)(name) ?? identityOf(values.variables.get(name), id)
      return value === undefined ? [] : [{ name, when, value }]
    })
  return [
    ...valuesIn('before', before, [...named, ...inputsBehind(state, stepRun, named, id)]),
    ...valuesIn('after', after, namesReadBy(undoCells(act), after)),
    { name: FOLDER, when: 'before', value: before.cwd },
  ]
}

/** Identifies a value that has no text. A secret from before the action is ignored: it is a login, not a target. */
function identityOf(variable: Variable | null | undefined, firstAction: number): string | undefined {
  if (variable && 'declaration' in variable) return variable.declaration
  const isOwnSecret = variable && 'withheld' in variable && variable.withheld >= firstAction
  return isOwnSecret ? `the secret of attempt ${variable.withheld}` : undefined
}

/** Marks the acts that the run has just gone back over, and copies the inputs into them, since inputs may now change. */
export function keepInputsOfReplaced(state: RunState): Act[] {
  const { plan } = state.created
  const inputs = plan.inputs.flatMap((input): [string, Variable][] => {
    const value = state.inputs.get(input.name)
    return typeof value !== 'string' || isOnlyForContingencies(plan, input.name)
      ? []
      : [[variableOf(input), { value, exported: true }]]
  })
  const over = (values: Values): Values => ({ ...values, variables: new Map([...inputs, ...values.variables]) })
  const replaced = state.acts.filter(
    ({ stepRun, isReplaced }) => !isReplaced && state.stepRuns.get(stepRun.key) !== stepRun,
  )
  for (const act of replaced) {
    Object.assign(act, { isReplaced: true, before: over(act.before) })
    act.stepRun.values = over(valuesOf(state, act.stepRun))
  }
  return replaced
}

/** The newest irreversible act that lies after this place in the run. */
export function pointOfNoReturnAfter(state: RunState, turn: number[]): Act | undefined {
  return state.acts.findLast((act) => act.stepRun.step.irreversible && compareOrder(turn, act.turn) < 0)
}
