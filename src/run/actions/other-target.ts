// Whether what undoes an act, or pays for it, has another target than the act, because the run's own cells have moved on.
import type { Use } from '../../contexts/rules.ts'
import { usesOf } from './context-uses.ts'
import { assignsFirst, movesIn, namesAlwaysAssigned } from '../../plan/assignments.ts'
import { namesExpandedIn } from '../../plan/names.ts'
import type { Cell } from '../../plan/plan.ts'
import { choosesATarget, shellDifferences } from '../../plan/shell.ts'
import { underGiven } from '../state/given.ts'
import { valuesOfAct } from '../state/lookup.ts'
import type { Act, Attempt, RunState, StepRun } from '../state/state.ts'
import { textIn } from '../state/values.ts'
import { ANY_NAME, codeRunBy, FIRST_VERSION_WITH_GIVEN, namesReadBy } from './dependencies.ts'

/** Two files may lead to one cluster, so these are compared by the contexts in them. */
const NAMES_A_FILE_OF_CONTEXTS = /^(KUBE|TALOS)CONFIG$/

function attemptsOf(state: RunState, { parts }: StepRun): Attempt[] {
  return parts.flatMap(({ attempt = 0 }) => state.attempts[attempt - 1] ?? [])
}

function actionsOf(state: RunState, stepRun: StepRun): Attempt[] {
  return attemptsOf(state, stepRun).filter(({ cell }) => !cell.verify)
}

export function hasOtherContext(state: RunState, act: Act, owed: StepRun): boolean {
  const followed = attemptsOf(state, owed).map(({ contexts = {} }) => contexts)
  if (followed.some((contexts) => shellDifferences(act.contexts, contexts).length)) return true
  const all = followed.flatMap((contexts) => Object.entries(contexts))
  const read = actionsOf(state, act.stepRun).flatMap(({ cell, values }) => [...namesReadBy([cell], values)])
  return Object.entries(act.contexts).some(([name, was]) => {
    const [tool = ''] = name.split("'")
    // A script is only taken to follow every tool. It may as well have made the cluster whose file the owed step reads.
    if (read.includes(ANY_NAME) && !read.includes(tool)) return false
    const ofTool = all.filter(([other]) => other.startsWith(`${tool}'`))
    return ofTool.length > 0 && ofTool.every(([, is]) => is !== was)
  })
}

/** Whether the owed step has acted under the same path as the act, but a link in that path has been repointed. */
export function hasOtherFolder(act: Act, owed: StepRun): boolean {
  return [...act.realFolders].some(([folder, real]) => (owed.act?.realFolders.get(folder) ?? real) !== real)
}

/** The variables that this code reads, and does not set for itself. */
function namesTakenBy(run: ReturnType<typeof codeRunBy>): string[] {
  const names = run.flatMap(({ code, host = '' }) => namesExpandedIn(`${code} ${host}`))
  return names.filter((name) => !run.some(({ lang, code }) => assignsFirst(lang, code, name)))
}

/** Whether an action of the owed step has read a value that the act read too, and that a cell has changed since. */
export function hasOtherValue(state: RunState, act: Act, owed: StepRun): boolean {
  if (state.version < FIRST_VERSION_WITH_GIVEN) return false
  const read = actionsOf(state, act.stepRun).flatMap(({ cell, values }) =>
    codeRunBy([cell], values).flatMap(({ code, host = '' }) => namesExpandedIn(`${code} ${host}`)),
  )
  const { variables } = underGiven(valuesOfAct(state, act), act.given)
  return actionsOf(state, owed).some((attempt) => {
    const shared = namesTakenBy(codeRunBy([attempt.cell], attempt.values)).filter((name) => read.includes(name))
    return [...attempt.values.variables].some(([name, variable]) => {
      if (NAMES_A_FILE_OF_CONTEXTS.test(name) || !(shared.includes(name) || choosesATarget(name))) return false
      const [was, is] = [textIn(variables.get(name)), textIn(variable)]
      return was !== undefined && is !== undefined && was !== is
    })
  })
}

/** A failed action passes no variable on, so these cells would get the value from before it, on which it may not have acted. */
function refusalOfDiscarded(state: RunState, act: Act, cells: Cell[]): string | undefined {
  const discarded = actionsOf(state, act.stepRun).flatMap(({ cell, result }) =>
    result?.changes || result?.outcome === 'passed' || result?.outcome === 'attested'
      ? []
      : (result?.discarded ?? [...namesAlwaysAssigned(cell), cell.capture ?? []].flat()),
  )
  if (!discarded.length) return undefined
  const values = underGiven(valuesOfAct(state, act), act.given)
  const run = codeRunBy(cells, values)
  const taken = namesTakenBy(run)
  const isReadByTools = (name: string): boolean =>
    (choosesATarget(name) || name === 'HOME') &&
    !NAMES_A_FILE_OF_CONTEXTS.test(name) &&
    !run.some(({ lang, code }) => assignsFirst(lang, code, name))
  const name = discarded.find((each) => (taken.includes(each) && values.variables.get(each)) || isReadByTools(each))
  return (
    name &&
    `Step "${act.stepRun.key}" set ${name} in an action that did not pass, so it is not known which value it acted on. Have what undoes it set ${name} first, and reload.`
  )
}

/** Whether some context is known to have had two values during these actions, or nothing is known of one of them. */
function maySwitch(actions: Attempt[]): boolean {
  const seen = actions.flatMap(({ contexts, result }) => [contexts ?? {}, result?.contexts ?? {}])
  return (
    actions.some(({ result }) => result?.exit === undefined) ||
    seen.some((one) => seen.some((other) => shellDifferences(one, other).length))
  )
}

/** One run of these cells would undo only a part of an act that has gone on under another context, or in another folder. */
function refusalOfTwoTargets(state: RunState, act: Act, cells: Cell[]): string | undefined {
  const actions = actionsOf(state, act.stepRun)
  const uses = actions.flatMap(({ cell, values }) => usesOf([cell], values))
  const follows = ({ kind }: Use): boolean => kind === 'follow'
  const isRelied = ({ tool }: Use): boolean => {
    const first = usesOf(cells, valuesOfAct(state, act)).find((use) => use.tool === tool)
    return first !== undefined && (follows(first) || !first.isCertain)
  }
  const change = uses.find((use, at) => {
    const [before, after] = [uses.slice(0, at), uses.slice(at)].map((some) =>
      some.filter(({ tool }) => tool === use.tool),
    ) as [Use[], Use[]]
    const isBetween = !follows(use) && before.some(follows) && after.some(follows)
    return isBetween && (before[0]?.kind !== 'follow' || maySwitch(actions)) && isRelied(use)
  })
  const step = `Step "${act.stepRun.key}"`
  if (change)
    return `${step} used ${change.tool} before and after it changed its context. Have what undoes it set each context itself, and reload.`
  const repointed = actions.find((one) =>
    actions.some(
      ({ values, realCwd }) => values.cwd === one.values.cwd && one.realCwd && realCwd && realCwd !== one.realCwd,
    ),
  )
  if (!repointed || movesIn(cells) || cells.every(({ host, cwd }) => host ?? cwd)) return undefined
  return `${step} acted in ${repointed.realCwd}, and again after a link to it was repointed. Have what undoes it enter each folder itself, and reload.`
}

/** Why it is not known on which one target these cells, which undo the act or pay for it, have to run. */
export function refusalOfDoubt(state: RunState, act: Act, cells: Cell[]): string | undefined {
  return refusalOfDiscarded(state, act, cells) ?? refusalOfTwoTargets(state, act, cells)
}
