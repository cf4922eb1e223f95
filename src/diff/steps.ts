// Finds each step again in the new text, and compares all that belongs to it.
import { evidenceOf } from '../plan/evidence.ts'
import { guardsOfSteps } from '../plan/guards.ts'
import { idAfter } from '../plan/new-ids.ts'
import { type Plan, type Renamed, type SourcePosition, type Step, stepsOf } from '../plan/plan.ts'
import { renamedSteps } from '../plan/renaming.ts'
import { type Change, harmless, located, startOf, weaker } from './change.ts'
import { compareConditions } from './conditions.ts'
import { compareGuards, compareRollbacks, compareSymptoms } from './contingencies.ts'
import { compareFields, unreported } from './fields.ts'
import { compareGroups } from './groups.ts'
import { type Pairing, pairUp } from './pairing.ts'
import { kindOf, nameOf } from './parts.ts'
import { compareSequence } from './sequence.ts'
import type { Versions } from './version.ts'

/** An id without the includes around it, so that a change reads the same in each runbook that has the step. */
export function ownId(id: string): string {
  return id.slice(id.lastIndexOf('/') + 1)
}

function pairSteps(old: Plan, now: Plan): Pairing<Step> {
  const byId = ({ id }: Step): string => id
  const byParts = ({ parts }: Step): string => parts.map(evidenceOf).join()
  let renamed: Renamed | undefined
  return pairUp(
    stepsOf(old.body),
    stepsOf(now.body),
    // Plain Markdown numbers its steps, so one more block gives other ids to those below it.
    ...(old.isPlain ? [byParts, byId] : [byId, byParts]),
    ({ id }, isOld) => (isOld ? idAfter((renamed ??= renamedSteps(old, now)), id) : id),
    ({ id }) => ownId(id),
    ({ parts }) => parts.find((part) => part.kind === 'cell')?.code,
  )
}

export function compareSteps(versions: Versions): Change[] {
  const [old, now] = [versions.old.plan, versions.now.plan]
  const { pairs, gone, added } = pairSteps(old, now)
  const renamed = Object.fromEntries([...pairs].map(([was, is]) => [was.id, is.id]))
  return [
    ...gone.flatMap((step) => located([lossOf(step)], placeOfLoss(step, pairs) ?? startOf(versions.now.file), step.id)),
    ...added.flatMap(({ place, id }) => located([harmless('The step is new.')], place, id)),
    ...[...pairs].flatMap(([was, is]) => located(compareStep(was, is, renamed, versions), is.place, is.id)),
    ...compareSequence(pairs, stepsOf(now.body), versions),
    ...compareGroups(pairs, renamed, versions),
    ...compareGuards(pairs, versions),
    ...unguardedByDebts(pairs, versions),
  ]
}

function lossOf({ parts, rollback, confirm, owes, irreversible }: Step): Change {
  const others = [
    rollback && 'its rollback',
    confirm && 'its "confirm"',
    owes && 'its debt',
    irreversible && 'its point of no return',
  ]
  const lost = [...parts.map(nameOf), ...others.filter(Boolean)]
  const weakens = others.some(Boolean) || parts.some((part) => kindOf(part) !== 'evidence')
  return { what: `The step is gone, with ${new Intl.ListFormat('en-GB').format(lost as string[])}.`, weakens }
}

/** The place of the step that followed it in its file, or else of the one before it. */
function placeOfLoss({ place }: Step, pairs: Map<Step, Step>): SourcePosition | undefined {
  const neighbours = [...pairs].filter(([was]) => was.place.file === place.file)
  return (neighbours.find(([was]) => was.place.line > place.line) ?? neighbours.at(-1))?.[1].place
}

function compareStep(old: Step, now: Step, renamed: Renamed, versions: Versions): Change[] {
  const isRenamed = ownId(old.id) !== ownId(now.id) && !versions.old.plan.isPlain
  const own = compareFields(old, now, 'the step', {
    id: () => (isRenamed ? [harmless(`The step was called "${ownId(old.id)}".`)] : []),
    when: unreported,
    parts: unreported,
    guards: unreported,
    rollback: unreported,
    troubles: unreported,
    confirm: () => old.confirm === undefined,
    irreversible: () => [
      {
        what: `The step is ${now.irreversible ? 'now' : 'no longer'} a point of no return ("irreversible").`,
        weakens: !now.irreversible,
      },
    ],
    // The front matter gives its `override` to every step, and is reported once.
    override: () => (versions.old.plan.override === versions.now.plan.override ? old.override === undefined : []),
    owes: () => {
      if (old.owes === undefined) return [harmless(`The step now owes "${ownId(now.owes ?? '')}".`)]
      return idAfter(renamed, old.owes) === now.owes
        ? []
        : [weaker(`The debt is gone: the step no longer owes "${ownId(old.owes)}".`)]
    },
  })
  return [
    ...own,
    ...compareConditions(old, now, renamed, versions),
    ...compareRollbacks(old.rollback, now.rollback, versions),
    ...compareSymptoms(old.troubles, now.troubles, versions),
  ]
}

/** A guard never holds back a step that the run owes, and a debt is paid whatever that step's `when` says. */
function unguardedByDebts(pairs: Map<Step, Step>, { old, now }: Versions): Change[] {
  const [wasOwed, isOwed] = [old, now].map(({ plan }) => new Set(stepsOf(plan.body).map(({ owes }) => owes)))
  const guarded = guardsOfSteps(old.plan.body)
  return [...pairs].flatMap(([was, is]) =>
    isOwed?.has(is.id) && !wasOwed?.has(was.id) && (guarded.get(was)?.length || (guarded.has(was) && was.when))
      ? located([weaker('The step is now owed, so its guards and its "when" may not hold it back.')], is.place, is.id)
      : [],
  )
}
