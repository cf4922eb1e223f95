// Decides what a reload keeps of the steps that are under way. The decision goes into its event, and the fold obeys that.
import { provesTheSame } from '../../plan/evidence.ts'
import { isAction, stepsOf, type Part, type Plan, type Step } from '../../plan/plan.ts'
import { idAfter } from '../../plan/new-ids.ts'
import { renamedSteps } from '../../plan/renaming.ts'
import { isNegative } from '../../expect/negative.ts'
import { keyAfter } from '../fold/rename.ts'
import { currentSteps, isSettled, stepRunsOf } from '../progress/status.ts'
import type { Mending } from '../state/events.ts'
import type { Attempt, RunState, StepRun } from '../state/state.ts'
import { compareTurns, isInBatch } from '../state/tree.ts'

export function mendingFor(state: RunState, plan: Plan): Mending {
  const renamed = renamedSteps(state.created.plan, plan)
  const steps = new Map(stepsOf(plan.body).map((step) => [step.id, step]))
  const rechecks: string[] = []
  const rejudges: number[] = []
  for (const stepRun of [...currentSteps(state), ...settledOfBatch(state)]) {
    const step = steps.get(idAfter(renamed, stepRun.step.id))
    if (!step) continue
    const attempts = attemptsToRejudge(state, stepRun, step)
    if (isSettled(stepRun)) {
      if (stepRun.phase !== 'dropped' && !keepsItsActions(stepRun, step, attempts)) continue
      rechecks.push(keyAfter(renamed, stepRun.key))
    }
    rejudges.push(...attempts)
  }
  return {
    comparesExpected: true,
    renamed: Object.keys(renamed).length ? renamed : undefined,
    rechecks: rechecks.length ? rechecks : undefined,
    rejudges: rejudges.length ? rejudges : undefined,
  }
}

/** The items that have settled the step at which the rest of their batch still stands. */
function settledOfBatch(state: RunState): StepRun[] {
  const [current] = currentSteps(state)
  if (!current || !isInBatch(current)) return []
  return stepRunsOf(state).filter(
    (stepRun) => isSettled(stepRun) && stepRun.step.id === current.step.id && compareTurns(stepRun, current) === 0,
  )
}

/** Whether the new text leaves each action that has started, and all above it, as it was. */
function keepsItsActions({ step: old, parts }: StepRun, step: Step, rejudges: number[]): boolean {
  const lastAction = old.parts.findLastIndex((part, index) => isAction(part) && parts[index]?.attempt !== undefined)
  return old.parts
    .slice(0, lastAction + 1)
    .every((part, index) => provesTheSame(part, step.parts[index]) || rejudges.includes(parts[index]?.attempt ?? 0))
}

function attemptsToRejudge(state: RunState, { step: old, parts }: StepRun, step: Step): number[] {
  // The output lies in the runner's folder, which a page that is followed by copy and paste cannot read.
  if (state.isPasted) return []
  return parts.flatMap(({ status, attempt: id = 0, isToBeJudged }, index) => {
    const [attempt, part] = [state.attempts[id - 1], step.parts[index]]
    const isOpenToIt = isToBeJudged || status === 'passed' || status === 'failed'
    return attempt && isOpenToIt && !provesTheSame(old.parts[index], part) && isEnoughFor(attempt, part) ? id : []
  })
}

/** Whether this part differs from the attempt's cell only in `expect` blocks, and all that those read has been kept. */
function isEnoughFor({ cell, result }: Attempt, part: Part | undefined): boolean {
  const kept = result?.keptOutput
  if (!kept || part?.kind !== 'cell') return false
  if (!provesTheSame({ ...cell, expectations: [] }, { ...part, expectations: [] })) return false
  return part.expectations.every(
    (expectation) => kept.streams.includes(expectation.stream) && !(kept.hasUnread && isNegative(expectation)),
  )
}
