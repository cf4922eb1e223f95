// The symptoms that were found in a failed step's output, and the sections that plain Markdown has for a failure.
import { offeredSections } from '../plan/plain.ts'
import { isAction, type Symptom } from '../plan/plan.ts'
import { inWords } from '../plan/template.ts'
import { attemptsOfContingency, matchedSymptoms, symptomsAt } from '../run/progress/contingencies.ts'
import type { RunState, StepRun } from '../run/state/state.ts'
import { quoteIfNeeded } from '../shell/quote.ts'
import { at, type Choice, resumeAt } from './choice.ts'

/** A rollback section ends the run, so it is not among these. */
export function symptomsToLookUp(state: RunState, stepRun: StepRun): Symptom[] {
  return symptomsAt(state, stepRun).filter(({ section }) => section !== 'rollback')
}

/** The command runs all the cells. The request is for one, and names the first. */
export function symptomChoices(state: RunState, stepRun: StepRun): Choice[] {
  const choiceOf = (symptom: Symptom): Choice => {
    const id = symptom.section === 'rollback' ? 'rollback-section' : symptom.section ? 'section' : 'symptom'
    const title = `“${inWords(symptom.title)}”`
    const attempts = attemptsOfContingency(state, stepRun, symptom)
    return {
      ...{ id, about: 'symptom', label: `Show ${title}` },
      meaning: symptom.section ? `follow the section ${title}` : `run the cells of the symptom ${title}`,
      repeatsAction: attempts.some((attempt) => attempt && isAction(attempt.cell)),
      command: resumeAt(state, stepRun.key, `--trouble ${quoteIfNeeded(symptom.id)}`),
      request: { type: 'symptom', ...at(state, stepRun), symptom: symptom.id, part: 0 },
    }
  }
  const matched = matchedSymptoms(state, stepRun).filter(({ parts }) => parts.length)
  const lookUp: Choice = {
    ...{ id: 'look-up', about: 'symptom', label: 'Look up a symptom', meaning: 'look up a symptom' },
    repeatsAction: false,
  }
  return [
    ...(symptomsToLookUp(state, stepRun).length ? [lookUp] : []),
    ...[...matched, ...offeredSections(state.created.plan)].map(choiceOf),
  ]
}
