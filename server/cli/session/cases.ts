// Reads `--choose ID=CASE`.
import { decisionOf } from '../../../src/plan/branches.ts'
import type { Step } from '../../../src/plan/plan.ts'
import { suggest } from '../../../src/plan/suggest.ts'
import { idOf } from '../../../src/report/record.ts'
import { caseByFlag } from '../../../src/run/engine/deciding.ts'
import { currentSteps, isSettled } from '../../../src/run/progress/status.ts'
import type { Answers } from '../../../src/run/protocol/messages.ts'
import type { RunState, StepRun } from '../../../src/run/state/state.ts'
import { compareTurns, scopesAround } from '../../../src/run/state/tree.ts'
import { quoteIfNeeded } from '../../../src/shell/quote.ts'
import { Refusal } from '../../system/refusal.ts'

/** @throws Refusal */
export function casesIn(flags: string[], steps: Step[]): Answers['cases'] {
  const cases = flags.map((flag) => caseIn(flag, steps))
  const twice = cases.find(({ step, id }) => cases.some((other) => other.step === step && other.id !== id))
  if (twice) throw new Refusal(`--choose names two cases for "${twice.step}".`)
  return cases
}

function caseIn(flag: string, steps: Step[]): { step: string; id: string } {
  const at = flag.includes('=') ? flag.lastIndexOf('=') : flag.length
  const [step, id] = [flag.slice(0, at), flag.slice(at + 1)]
  const chooses = steps.filter(decisionOf)
  const found = chooses.find((each) => each.id === idOf(step))
  const ids = ((found && decisionOf(found)?.cases) ?? chooses).map((each) => each.id)
  if (!found) {
    const hint = ids.length ? ` ${suggest(step, ids)}` : ''
    throw new Refusal(`--choose takes ID=CASE, but no <Choose> has the id "${step}".${hint}`)
  }
  if (!ids.includes(id)) throw new Refusal(`"${step}" has no case "${id}". Its cases are: ${ids.join(', ')}.`)
  return { step, id }
}

/**
 * A flag must not be passed over where another case has been taken, since the run would go on with that one's remedy.
 * @param from The step that the command goes back to. @throws Refusal
 */
export function refuseDecided(state: RunState, answers: Answers, from: StepRun | undefined): void {
  const isOpen = (stepRun: StepRun): boolean => !isSettled(stepRun) || (!!from && compareTurns(stepRun, from) >= 0)
  const chooses = [...state.stepRuns.values()].filter(({ step }) => decisionOf(step))
  const scopes = (from ? [from] : currentSteps(state)).flatMap(scopesAround)
  for (const stepRun of chooses.filter((each) => each.taken !== undefined && !isOpen(each))) {
    const { key, step, scope, taken } = stepRun
    const isForLaterPasses =
      !scopes.includes(scope) &&
      !answers.cases?.some((each) => each.step === key) &&
      chooses.some((each) => each.step.id === step.id && isOpen(each))
    if (!isForLaterPasses && (caseByFlag(answers, stepRun) ?? taken) !== taken)
      throw new Refusal(`"${key}" has taken the case "${taken}". To decide again, add --from ${quoteIfNeeded(key)}.`)
  }
}
