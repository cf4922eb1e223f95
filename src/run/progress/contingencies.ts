// Where symptoms and rollbacks stand. Their cells are attempts like any other, but they unlock nothing.
import { recollectionOf } from '../../plan/evidence-cells.ts'
import type { Contingency, Symptom } from '../../plan/plan.ts'
import { valuesOf, valuesOfAct } from '../state/lookup.ts'
import { isBroken } from './parts.ts'
import type { Attempt, RunState, StepRun } from '../state/state.ts'
import { includesAround } from '../state/tree.ts'
import { type Values, withChanges } from '../state/values.ts'

/** The symptoms that apply at this step: its own, then those of each runbook around it. */
export function symptomsAt(state: RunState, stepRun: StepRun): Symptom[] {
  const owners = [stepRun.step, ...includesAround(stepRun).reverse(), state.created.plan]
  return owners.flatMap(({ troubles: symptoms }) => symptoms ?? [])
}

/** What a request may name at this step: a symptom, or the step's evidence, to collect it again. */
export function symptomNamed(state: RunState, stepRun: StepRun, id: string): Symptom | undefined {
  return [...symptomsAt(state, stepRun), recollectionOf(stepRun.step)].find((each) => each?.id === id)
}

/** The symptoms that were found in the output of this step's running or failed cell. */
export function matchedSymptoms(state: RunState, stepRun: StepRun): Symptom[] {
  const open = stepRun.parts.filter((part) => part.status === 'running' || isBroken(part))
  const attempts = [stepRun.failedGuard, ...open.map(({ attempt = 0 }) => state.attempts[attempt - 1])]
  const ids = attempts.flatMap((attempt) => attempt?.symptoms ?? [])
  return symptomsAt(state, stepRun).filter(({ id }) => ids.includes(id))
}

/** The running cell of a symptom or a rollback. A guard's cell is part of its step's work. */
export function runningContingency(state: RunState): Attempt | undefined {
  return [...state.running].find((attempt) => !isOfStep(attempt))
}

/** Whether the cell is a step's own, or a guard's. */
export function isOfStep({ contingency }: Pick<Attempt, 'contingency'>): boolean {
  return !contingency || contingency.kind === 'guard'
}

/** Whether this is a step's rollback, or a plain page's section for that. */
export function isRollback(contingency: Contingency | undefined): boolean {
  return contingency?.kind === 'rollback' || (contingency?.kind === 'trouble' && contingency.section === 'rollback')
}

/** This compares kinds and ids, since a reload gives each symptom and rollback a new object. */
export function isAttemptAt({ contingency }: Attempt, other: Contingency): boolean {
  if (contingency?.kind !== other.kind) return false
  return contingency.kind === 'rollback' || ('id' in other && contingency.id === other.id)
}

/** The latest attempt at each cell of a symptom or a rollback, for this step run. */
export function attemptsOfContingency(
  state: RunState,
  stepRun: StepRun,
  contingency: Contingency,
): (Attempt | undefined)[] {
  const own = state.attempts.filter(
    (attempt) =>
      isAttemptAt(attempt, contingency) && (attempt.act ? attempt.act === stepRun.act : attempt.key === stepRun.key),
  )
  const start = own.findLastIndex(({ part }) => part === 0)
  // A rollback or a guard always runs from its top, whereas a symptom's cells are picked one by one.
  const current = contingency.kind !== 'trouble' ? own.slice(Math.max(start, 0)) : own
  return contingency.parts.map((_, index) => current.findLast(({ part }) => part === index))
}

/** A cell of a symptom or a rollback sees its step's values, and what the cells above it there have changed. */
export function valuesForContingency(
  state: RunState,
  stepRun: StepRun,
  contingency: Contingency,
  part: number,
): Values {
  const earlier = attemptsOfContingency(state, stepRun, contingency).slice(0, part)
  const start =
    contingency.kind === 'rollback' && stepRun.act ? valuesOfAct(state, stepRun.act) : valuesOf(state, stepRun)
  return earlier.reduce((values, attempt) => withChanges(values, attempt?.result?.changes), start)
}
