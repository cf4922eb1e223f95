// Works out which case of a `<Choose>` is taken. Once that is on record, it is never worked out again.
import { clip } from '../../expect/output/shown.ts'
import { ruleOf } from '../../plan/branches.ts'
import { describeCondition } from '../../plan/condition.ts'
import type { Condition, Decision } from '../../plan/plan.ts'
import type { Answers } from '../protocol/messages.ts'
import type { Actor, EventBody } from '../state/events.ts'
import type { StepRun } from '../state/state.ts'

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

export function decisionEvent(
  stepRun: StepRun,
  { cases }: Decision,
  found: Found,
  { by, answers }: { by: Actor; answers?: Answers },
): EventBody {
  const { key: slot } = stepRun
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
