// The way that a run takes through its branches, as a rehearsal file names it.
import { decisionOf, endingOf } from '../../src/plan/branches.ts'
import { type Plan, stepsOf } from '../../src/plan/plan.ts'
import { idOf } from '../../src/report/record.ts'
import { endingReached } from '../../src/run/progress/branches.ts'
import { stepRunsOf } from '../../src/run/progress/status.ts'
import type { RunState, StepRun } from '../../src/run/state/state.ts'
import type { Way } from './script.ts'

/** Each pass through a `<Choose>` that has taken a case. */
export function decisionsOf(state: RunState): (StepRun & { taken: string })[] {
  return stepRunsOf(state).filter((stepRun): stepRun is StepRun & { taken: string } => stepRun.taken !== undefined)
}

/** Says what this way names that the runbook does not have. */
export function mistakeIn({ takes, choose, outcome }: Way, plan: Plan): string | undefined {
  const steps = stepsOf(plan.body)
  for (const [key, id] of [takes, choose].flatMap(Object.entries<string>)) {
    const step = steps.find((each) => each.id === idOf(key))
    const ids = (step && decisionOf(step))?.cases.map((each) => each.id)
    if (!ids) return `names a case of "${key}", but there is no such <Choose>.`
    if (!ids.includes(id)) return `names the case "${id}", but those of ${key} are: ${ids.join(', ')}.`
  }
  if (outcome !== undefined && !steps.some((step) => endingOf(step)?.outcome === outcome))
    return `names the outcome "${outcome}", but no <End> has it.`
  return undefined
}

/** Names the first case that the run has taken in place of the expected one. A pass's own entry wins over its step's. */
export function wrongCaseIn(state: RunState, { takes }: Way): string | undefined {
  const expected = new Map(Object.entries(takes))
  for (const { key, step, taken, message } of decisionsOf(state)) {
    const id = expected.get(key) ?? expected.get(step.id) ?? taken
    if (id !== taken) return `It took the case ${taken} at ${key}, not ${id}: ${message}`
  }
  return undefined
}

export function missedCaseIn(state: RunState, { takes }: Way): string | undefined {
  const decided = new Set(decisionsOf(state).flatMap(({ key, step }) => [key, step.id]))
  const missed = Object.entries(takes).find(([key]) => !decided.has(key))
  return missed && `It took no case at ${missed[0]}, but had to take ${missed[1]}.`
}

/** An unresolved ending exits 1, so it is right only where it is expected, and is wrong to miss. */
export function wrongEndingOf(state: RunState, { outcome, unresolved }: Way): string | undefined {
  const ending = endingReached(state)
  const isExpected = (outcome ?? ending?.outcome) === ending?.outcome && !ending?.isUnresolved === !unresolved
  if (isExpected) return undefined
  const wanted = outcome === undefined ? 'pass' : `end as ${describeOutcome(outcome, unresolved)}`
  return `It ${describeEnding(state)}, but had to ${wanted}.`
}

/** How a run that has no step left has ended. */
export function describeEnding(state: RunState): string {
  const ending = endingReached(state)
  return ending ? `ended as ${describeOutcome(ending.outcome, ending.isUnresolved)}` : 'passed'
}

function describeOutcome(outcome: string, isUnresolved = false): string {
  return isUnresolved ? `${outcome} (unresolved)` : outcome
}

/** The keys with which a rehearsal goes, and has to go, the way that this run went. */
export function wayOf(state: RunState): Partial<Way> {
  const casesOf = (decisions: ReturnType<typeof decisionsOf>): Way['takes'] | undefined =>
    decisions.length ? Object.fromEntries(decisions.map(({ key, taken }) => [key, taken])) : undefined
  const [decisions, ending] = [decisionsOf(state), endingReached(state)]
  return {
    choose: casesOf(decisions.filter(({ phase }) => phase !== 'passed')),
    takes: casesOf(decisions.filter(({ phase }) => phase === 'passed')),
    outcome: ending?.outcome,
    unresolved: ending?.isUnresolved,
  }
}
