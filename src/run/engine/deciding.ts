// Works out which case of a `<Choose>` is taken. Once that is on record, it is never worked out again.
import { clip } from '../../expect/output/shown.ts'
import { decisionOf, isByPerson, ruleOf } from '../../plan/branches.ts'
import { describeCondition } from '../../plan/condition.ts'
import type { Condition, Decision } from '../../plan/plan.ts'
import { groupToEnter } from '../progress/status.ts'
import type { Answers } from '../protocol/messages.ts'
import type { Actor, EventBody } from '../state/events.ts'
import type { RunState, StepRun } from '../state/state.ts'
import { refusalOfCaseByHand } from './guarded-cases.ts'

const WIDEST_VALUE = 200

/** What the values say. Without `id`, they give no case. */
export interface Found {
  id?: string
  /** A sentence that says why. */
  because: string
}

/** @param valueOf Gives a variable's value, or undefined for one that holds a secret. @throws ValueError */
export function findCase(
  decision: Decision,
  holds: (condition: Condition) => boolean,
  valueOf: (name: string) => string | undefined,
): Found {
  const { on, cases } = decision
  for (const each of cases) {
    const rule = ruleOf(decision, each)
    if (rule && holds(rule))
      return { id: each.id, because: `${describeCondition(rule)}${rule.test === 'cel' ? ' holds' : ''}.` }
  }
  const value = on === undefined ? undefined : valueOf(on)
  const shown = value === undefined ? 'a secret' : JSON.stringify(clip(value, WIDEST_VALUE))
  const because = on === undefined ? 'No case’s condition holds.' : `${on} is ${shown}, which no case names.`
  return { id: cases.find(({ isOtherwise }) => isOtherwise)?.id, because }
}

/** The case that `--choose` names for this step. One that names its pass wins over one for every pass. */
export function caseByFlag(answers: Answers | undefined, { key, step }: StepRun): string | undefined {
  const named = (name: string): string | undefined => answers?.cases?.findLast((each) => each.step === name)?.id
  return named(key) ?? named(step.id)
}

/** A flag for a pass that this `<Choose>` does not have. It may have been meant to spare an item, so nothing is decided. */
function strayFlag({ stepRuns }: RunState, answers: Answers | undefined, { step }: StepRun): string | undefined {
  const passes = [...stepRuns.values()].filter((each) => each.step.id === step.id)
  const mayName = (name: string): boolean =>
    passes.some((each) => each.key === name || (groupToEnter(each) && name.startsWith(`${each.key}[`)))
  return answers?.cases?.find((each) => each.step.startsWith(`${step.id}[`) && !mayName(each.step))?.step
}

/** Why `--choose` cannot decide at this step, if it cannot. `given` is the case that the values give, where that is known. */
export function problemWithCaseFlags(
  state: RunState,
  answers: Answers | undefined,
  stepRun: StepRun,
  given?: string,
): string | undefined {
  const stray = strayFlag(state, answers, stepRun)
  if (stray) return `--choose names "${stray}", but the loop has no such item.`
  const [wanted, decision] = [caseByFlag(answers, stepRun), decisionOf(stepRun.step)]
  const isByHand = wanted !== undefined && wanted !== given && decision && !isByPerson(decision)
  return isByHand ? refusalOfCaseByHand(state.created.plan, stepRun.step, wanted) : undefined
}

export function decisionEvent(
  state: RunState,
  stepRun: StepRun,
  { cases }: Decision,
  found: Found,
  { by, answers }: { by: Actor; answers?: Answers },
): EventBody {
  const { key: slot } = stepRun
  const problem = problemWithCaseFlags(state, answers, stepRun, found.id)
  if (problem) return { type: 'step-failed', slot, message: `${found.because} ${problem}` }
  const wanted = caseByFlag(answers, stepRun) ?? found.id
  if (wanted !== undefined && wanted === found.id)
    return { type: 'case-taken', slot, id: wanted, because: found.because }
  const reason = answers?.reason?.trim()
  if (wanted !== undefined && reason)
    return { type: 'case-taken', slot, id: wanted, because: found.because, reason, by: { ...by, via: 'flag' } }
  const remedy =
    wanted === undefined
      ? `The cases are: ${cases.map(({ id }) => id).join(', ')}.`
      : `To take "${wanted}" all the same, add --reason TEXT.`
  return { type: 'step-failed', slot, message: `${found.because} ${remedy}` }
}
