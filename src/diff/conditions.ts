// Compares the `when` of a step, loop or include, and the cases that it stands in.
import { chainOf, describeCondition } from '../plan/condition.ts'
import { idAfter } from '../plan/new-ids.ts'
import { type Condition, isAction, type PlanNode, type Renamed, stepsOf } from '../plan/plan.ts'
import { type Change, quoted } from './change.ts'
import { pairUp } from './pairing.ts'
import type { Version, Versions } from './version.ts'

export function compareConditions(old: PlanNode, now: PlanNode, renamed: Renamed, versions: Versions): Change[] {
  const keyOf = (condition: Condition, isOld: boolean): string => {
    const choose = condition.test === 'case' && (isOld ? idAfter(renamed, condition.choose) : condition.choose)
    return JSON.stringify({ ...condition, choose, outer: undefined, title: undefined })
  }
  const { gone, added } = pairUp(chainOf(old.when), chainOf(now.when), keyOf)
  const [was, is] = [gone, added].map((conditions) =>
    conditions.map((each) => quoted(describeCondition(each))).join(' and '),
  )
  const subject = `The ${now.kind}`
  if (was && is) return [{ what: `${subject} ran when ${was}, and now runs when ${is}.`, weakens: true }]
  if (was)
    return [
      {
        what: `${subject} ran only when ${was}, and has lost that "when" or case.`,
        weakens: !onlyProves(now, versions.now),
      },
    ]
  return is ? [{ what: `${subject} is now skipped unless ${is}.`, weakens: !holdsNothingBack(old, versions.old) }] : []
}

/** Whether running this more often can only stop more runs. */
function onlyProves(node: PlanNode, version: Version): boolean {
  const parts = stepsOf([node]).flatMap((step) => step.parts)
  return (
    node.kind === 'step' &&
    parts.every(
      (part) =>
        part.kind === 'confirmation' || (part.kind === 'cell' && part.verify && !version.influenceOn(version, part)),
    )
  )
}

/** Whether skipping this skips no gate. An action that has to succeed is a gate for whatever follows it. */
function holdsNothingBack(node: PlanNode, { plan }: Version): boolean {
  if (node.kind !== 'step') return false
  if (node.parts.every((part) => part.kind === 'cell' && part.evidence)) return true
  return (
    node === plan.body.at(-1) &&
    node.parts.every((part) => part.kind === 'cell' && isAction(part) && !part.expectations.length) &&
    !stepsOf(plan.body).some(({ owes }) => owes === node.id)
  )
}
