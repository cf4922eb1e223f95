// An act is a step run that has started an action, together with the values that it used. Rollbacks and debts belong
// to acts, not steps: a step that drained one node, and after going back drained another, has two things to undo.
import { checksum } from '../../plan/checksum.ts'
import { type Cell, isAction } from '../../plan/plan.ts'
import { namesIn } from '../../plan/template.ts'
import { ANY_NAME, FIRST_VERSION_WITH_GIVEN, inputsBehind, namesReadBy } from './dependencies.ts'
import { changedBetween, describeAddress, identityIn, underGiven } from '../state/given.ts'
import { valuesOf } from '../state/lookup.ts'
import type { Act, RunState } from '../state/state.ts'
import { compareOrder } from '../state/tree.ts'
import { textIn, type Given, type Values, type Variable } from '../state/values.ts'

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
    const used = same.map((act) => [...usedValues(state, act, undoCells), ...realFolderOf(act)])
    same.forEach((act, index) => {
      const isRepeatedBy = (newer: Act, at: number): boolean =>
        at > index && !differences(used[index] ?? [], used[at] ?? []).length && hasDoubtedValues(state, act, newer)
      if (same.some(isRepeatedBy)) repeated.add(act)
    })
  }
  return acts.filter((act) => !repeated.has(act))
}

/** Whether the newer act has set the values that the older one had set when it failed. */
function hasDoubtedValues(state: RunState, { doubted = {} }: Act, newer: Act): boolean {
  const { cwd, variables } = valuesOf(state, newer.stepRun)
  return Object.entries(doubted).every(([name, sum]) => {
    const text = name === 'PWD' ? cwd : textIn(variables.get(name))
    return sum === newer.doubted?.[name] || (text !== undefined && sum === checksum(text))
  })
}

function realFolderOf({ realFolders }: Act): UsedValues {
  return [...realFolders.values()].map((value) => ({ name: FOLDER, when: 'after', value }))
}

/** Returns the values that tell this act from its step's other acts, or from what the run is given now (usually none). */
export function ownValues(state: RunState, act: Act, undoCells: UndoCells): Record<string, string> {
  const others = state.acts.filter((other) => other !== act && other.stepRun.key === act.stepRun.key)
  if (!others.length && act.given === state.given) return {}
  const used = usedValues(state, act, undoCells)
  const differing = others.flatMap((other) => differences(used, usedValues(state, other, undoCells)))
  const changed = changedBetween(act.given, state.given)
  const outdated = used.filter(({ name, value }) => changed.includes(name) && value !== identityIn(state.given, name))
  return Object.fromEntries([...outdated, ...differing].map(({ name, value }) => [name, value]))
}

export function describeValues(values: Record<string, string>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}=${/^[\w./:@=+-]+$/.test(value) ? value : JSON.stringify(value)}`)
    .join(', ')
}

/** Whether these values are the ones that the act had. */
export function hasValuesOf(state: RunState, act: Act, undoCells: UndoCells, values: Values): boolean {
  const lookup = valueIn(state, values, state.given, act.id)
  const counts = (name: string): boolean =>
    state.version >= FIRST_VERSION_WITH_GIVEN || !act.given.environment.has(name)
  return usedValues(state, act, undoCells).every(
    ({ name, value }) =>
      !counts(name) || value === (name === FOLDER ? values.cwd : (state.contexts[name] ?? lookup(name))),
  )
}

/** Gives a text for each value, which cells may have set over what was given. */
function valueIn(
  state: RunState,
  { variables }: Values,
  given: Given,
  firstAction: number,
): (name: string) => string | undefined {
  return (name) => {
    const variable = variables.get(name)
    const isGiven = !variables.has(name) || variable === given.environment.get(name)
    if (!isGiven) return textIn(variable) ?? identityOf(state, name, variable, firstAction)
    return identityIn(given, name) ?? state.inputs.get(name) ?? undefined
  }
}

/** A value that `one` never had, because its cell failed before setting it, does not count as a difference. */
function differences(one: UsedValues, other: UsedValues): UsedValues {
  return one.filter(
    (used) => !other.some(({ name, when, value }) => name === used.name && when === used.when && value === used.value),
  )
}

function usedValues(state: RunState, act: Act, undoCells: UndoCells): UsedValues {
  const { id, stepRun, before, given } = act
  const { parts, title, confirm = '' } = stepRun.step
  const after = valuesOf(state, stepRun)
  const actions = parts.filter((part): part is Cell => isAction(part))
  const named = [...namesReadBy(actions, after), ...namesIn(`${title} ${confirm}`)]
  const isForScript = named.includes(ANY_NAME) && state.version >= FIRST_VERSION_WITH_GIVEN
  const forScripts = [...before.variables].flatMap(([name, variable]) =>
    isForScript && variable?.exported ? name : [],
  )
  const valuesIn = (when: 'before' | 'after', values: Values, names: Iterable<string>): UsedValues =>
    [...new Set(names)].flatMap((name) => {
      const value = valueIn(state, values, given, id)(name)
      return value === undefined ? [] : [{ name, when, value }]
    })
  return [
    ...valuesIn('before', before, [
      ...named,
      ...inputsBehind(state, stepRun, named, id),
      ...given.environment.keys(),
      ...forScripts,
    ]),
    ...valuesIn('after', after, namesReadBy(undoCells(act), after)),
    ...Object.entries(act.contexts).map(([name, value]) => ({ name, when: 'before' as const, value })),
    { name: FOLDER, when: 'before', value: before.cwd },
  ]
}

/** Identifies a value that has no text. A secret from before the action, if it holds no address, is a login and no target. */
function identityOf(
  { secrets }: RunState,
  name: string,
  variable: Variable | null | undefined,
  firstAction: number,
): string | undefined {
  if (variable && 'declaration' in variable) return variable.declaration
  if (!variable || !('withheld' in variable)) return undefined
  if (variable.withheld >= firstAction) return `the secret of attempt ${variable.withheld}`
  const digest = secrets.find((made) => made.name === name && made.attempt === variable.withheld)?.digest
  return digest && describeAddress(digest)
}

/** Marks the acts that the run has just gone back over, and lays what they were given beneath their values. */
export function markReplaced(state: RunState): Act[] {
  const gone = state.acts.filter(({ stepRun }) => state.stepRuns.get(stepRun.key) !== stepRun)
  const replaced = gone.filter(({ isReplaced }) => !isReplaced)
  for (const act of replaced) {
    act.isReplaced = true
    act.stepRun.values = underGiven(valuesOf(state, act.stepRun), act.given)
  }
  return replaced
}

/** The newest irreversible act that lies after this place in the run. */
export function pointOfNoReturnAfter(state: RunState, turn: number[]): Act | undefined {
  return state.acts.findLast((act) => act.stepRun.step.irreversible && compareOrder(turn, act.turn) < 0)
}
