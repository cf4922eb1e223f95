// The choices at a `<Choose>`, and that of collecting evidence again.
import { decisionOf, isByPerson } from '../plan/branches.ts'
import { recollectionOf } from '../plan/evidence-cells.ts'
import { nameOf } from '../report/place.ts'
import { textAt } from '../run/state/lookup.ts'
import type { RunState, StepRun } from '../run/state/state.ts'
import { quoteIfNeeded } from '../shell/quote.ts'
import { at, type Choice, resumeAt } from './choice.ts'

/** Taking a case starts none of its steps, so none of these repeats an action. */
export function caseChoices(state: RunState, stepRun: StepRun): Choice[] {
  const decision = decisionOf(stepRun.step)
  const isFree = decision && isByPerson(decision)
  return (decision?.cases ?? []).map(({ id, title }) => {
    const label = textAt(state, stepRun, title)
    const flags = `--choose ${quoteIfNeeded(`${stepRun.key}=${id}`)}${isFree ? '' : ' --reason TEXT'}`
    return {
      ...{ id: 'case', about: 'case', label, repeatsAction: false },
      meaning: `take the case “${label}”${isFree ? '' : ', whatever the values say, on record'}`,
      command: resumeAt(state, stepRun.key, flags),
      request: { type: 'case', ...at(state, stepRun), id },
      needs: isFree ? undefined : 'reason',
    }
  })
}

/** A long loop would bury the other choices, so only the latest pass of each step is offered. */
export function recollections(state: RunState): Choice[] {
  const latest = new Map<string, StepRun | undefined>()
  for (const { cell, step, key } of state.attempts) if (cell.evidence) latest.set(step.id, state.stepRuns.get(key))
  return [...latest.values()].flatMap((stepRun) => {
    const evidence = stepRun && recollectionOf(stepRun.step)
    if (!evidence) return []
    return {
      ...{ id: 'collect', about: 'evidence', label: 'Collect again', repeatsAction: false },
      meaning: `collect the evidence of “${nameOf(state, stepRun)}” again`,
      command: `resume ${state.created.run} --collect ${quoteIfNeeded(stepRun.key)}`,
      request: { type: 'symptom', ...at(state, stepRun), symptom: evidence.id },
    }
  })
}
