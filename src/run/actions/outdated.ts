import { runsTheSame } from '../../plan/evidence.ts'
import { shellDifferences } from '../../plan/shell.ts'
import { changedBetween, gainedOrLost } from '../state/given.ts'
import { valuesOf } from '../state/lookup.ts'
import type { Attempt, RunState, StepRun } from '../state/state.ts'
import { scopesAround } from '../state/tree.ts'
import { textIn } from '../state/values.ts'
import { ANY_NAME, inputsBehind, namesReadBy, pointsAProgram } from './dependencies.ts'

/**
 * Whether something that this attempt was made from would be different if its cell ran in this step now. A value that
 * the same cell has merely made anew, such as a temporary folder or the present leader, does not count.
 */
export function isOutdated(state: RunState, stepRun: StepRun, attempt: Attempt): boolean {
  const { id, cell, values, given, contexts = {} } = attempt
  if (shellDifferences(contexts, state.contexts).length || gainedOrLost(given, state.given).length) return true
  const named = namesReadBy([cell], values)
  const changed = changedBetween(given, state.given)
  const read = changed.length ? inputsBehind(state, stepRun, named, id) : []
  if (changed.some((name) => given.environment.has(name) || read.includes(name))) return true

  const now = valuesOf(state, stepRun).variables
  const bound = scopesAround(stepRun).flatMap(({ locals = {} }) => Object.keys(locals))
  const setterOf = (name: string, before: number): Attempt | undefined =>
    state.attempts
      .slice(0, before)
      .findLast(({ result, contingency }) => !contingency && result?.changes?.variables?.[name] !== undefined)
  return [...new Set([...values.variables.keys(), ...now.keys()])].some((name) => {
    if (textIn(values.variables.get(name)) === textIn(now.get(name))) return false
    if (bound.includes(name)) return true
    const isRead = named.has(name) || named.has(ANY_NAME) || pointsAProgram(state, name)
    return isRead && !runsTheSame(setterOf(name, id - 1)?.cell, setterOf(name, state.attempts.length)?.cell)
  })
}
