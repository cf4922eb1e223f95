// Where a run stands and how long it has taken, in the words that the page and the terminal share.
import { stepsOf, type Plan } from '../plan/plan.ts'
import { currentSteps, hasFailed, itemsAround, pendingFailureOf } from '../run/progress/status.ts'
import { textAt } from '../run/state/lookup.ts'
import type { Attempt, RunState, StepRun } from '../run/state/state.ts'
import { scopesAround } from '../run/state/tree.ts'

const MOST_ITEMS_NAMED = 5

const numbers = new WeakMap<Plan, Map<string, number>>()

/** A step in a loop has one number for all its passes, as it has on the page. */
function numbersIn({ created: { plan } }: RunState): Map<string, number> {
  const known = numbers.get(plan) ?? new Map(stepsOf(plan.body).map(({ id }, index) => [id, index + 1]))
  numbers.set(plan, known)
  return known
}

export function numberOf(state: RunState, { step }: StepRun): number {
  return numbersIn(state).get(step.id) ?? 0
}

/** Gives text such as `Step 4 of 9`. */
export function describePlace(state: RunState, stepRun: StepRun): string {
  return `Step ${numberOf(state, stepRun)} of ${numbersIn(state).size}`
}

/** Gives text such as `n7 (7 of 30)`. It is empty outside a loop. */
export function describeItems(stepRun: StepRun): string {
  return scopesAround(stepRun)
    .flatMap((scope) => {
      const { item, group } = scope
      return item === undefined || !group
        ? []
        : `${item} (${group.passes.indexOf(scope) + 1} of ${group.passes.length})`
    })
    .join(', ')
}

/** The title, with each loop item that it does not name itself. */
export function nameOf(state: RunState, stepRun: StepRun): string {
  const title = textAt(state, stepRun, stepRun.step.title)
  const items = itemsAround(stepRun).filter((item) => !title.includes(item))
  return items.length ? `${title} (${items.join(', ')})` : title
}

/** What tells a step run from the others of its batch. */
export function itemOf(stepRun: StepRun): string {
  return itemsAround(stepRun).join(' ')
}

export function listItems(stepRuns: StepRun[]): string {
  const more = stepRuns.length - MOST_ITEMS_NAMED
  const named = stepRuns.slice(0, MOST_ITEMS_NAMED).map(itemOf)
  return new Intl.ListFormat('en-GB').format(more > 0 ? [...named, `${more} more`] : named)
}

/** The latest attempt at one of the step's own cells, even if the step has been reopened since. */
export function lastAttemptOf({ lastAttempts }: RunState, { key }: StepRun): Attempt | undefined {
  return lastAttempts.get(key)
}

/** Says which items of a batch have been dealt with, and yet wait for others that have failed. */
export function describeHeldItems(state: RunState): string | undefined {
  const stepRuns = currentSteps(state)
  const failed = stepRuns.filter(hasFailed)
  const held = failed.length ? stepRuns.filter((stepRun) => pendingFailureOf(state, stepRun)) : []
  if (!held.length) return undefined
  return `${listItems(held)} will go on once you have dealt with ${listItems(failed)}. Nothing in a batch starts while one of its items has failed.`
}

/** How long this step's cells have run, in milliseconds. It is undefined until one has started. */
export function timeOfStep({ attempts }: RunState, { parts }: StepRun, now: number): number | undefined {
  const own = parts.flatMap(({ attempt = 0 }) => attempts[attempt - 1] ?? [])
  return own.length
    ? own.reduce((sum, { startedAt, endedAt = now }) => sum + Math.max(0, endedAt - startedAt), 0)
    : undefined
}

/** The milliseconds from the run's start to its latest event, or to now while a cell runs. */
export function timeOfRun({ created, running, updatedAt }: RunState, now: number): number {
  return Math.max(0, (running.size ? now : updatedAt) - created.at)
}
