// Whether what undoes an act, or pays for it, has another target than the act, because the run's own cells have moved on.
import { assignsFirst } from '../../plan/assignments.ts'
import { namesExpandedIn } from '../../plan/names.ts'
import { choosesATarget, shellDifferences } from '../../plan/shell.ts'
import { underGiven } from '../state/given.ts'
import { valuesOfAct } from '../state/lookup.ts'
import type { Act, Attempt, RunState, StepRun } from '../state/state.ts'
import { textIn } from '../state/values.ts'
import { ANY_NAME, codeRunBy, FIRST_VERSION_WITH_GIVEN, namesReadBy, type Code } from './dependencies.ts'

/** Two files may lead to one cluster, so these are compared by the contexts in them. */
export const NAMES_A_FILE_OF_CONTEXTS = /^(KUBE|TALOS)CONFIG$/

function attemptsOf(state: RunState, { parts }: StepRun): Attempt[] {
  return parts.flatMap(({ attempt = 0 }) => state.attempts[attempt - 1] ?? [])
}

export function actionsOf(state: RunState, stepRun: StepRun): Attempt[] {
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
export function namesTakenBy(run: Code[]): string[] {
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
