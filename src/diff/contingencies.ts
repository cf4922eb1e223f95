// Compares rollbacks, symptoms and guards.
import { evidenceOf } from '../plan/evidence.ts'
import { guardsOfSteps } from '../plan/guards.ts'
import {
  type Contingency,
  type Guard,
  guardsIn,
  planNodesIn,
  type Rollback,
  type Step,
  type Symptom,
} from '../plan/plan.ts'
import { type Change, harmless, located, quoted, startOf, weaker } from './change.ts'
import { compareFields, type Rules, unreported } from './fields.ts'
import { type Pairing, pairUp } from './pairing.ts'
import { compareSequence } from './sequence.ts'
import type { Version, Versions } from './version.ts'

function pairContingencies<Kind extends Guard | Symptom>(old: Kind[], now: Kind[]): Pairing<Kind> {
  return pairUp(
    old,
    now,
    ({ id }) => id,
    ({ parts }) => parts.map(evidenceOf).join(),
    ({ parts }) => parts[0]?.code,
  )
}

function compareCells<Kind extends Contingency>(
  old: Kind,
  now: Kind,
  name: string,
  rules: Rules<Kind>,
  versions: Versions,
): Change[] {
  const inCells = compareSequence(new Map([[old, now]]), [now], versions)
  const own = compareFields(old, now, name, { ...rules, id: unreported, parts: unreported })
  return located([...own, ...inCells.map((change) => ({ ...change, what: `In ${name}: ${change.what}` }))], now.place)
}

export function compareRollbacks(old: Rollback | undefined, now: Rollback | undefined, versions: Versions): Change[] {
  if (old && now) return compareCells(old, now, 'the rollback', {}, versions)
  if (now) return located([harmless('The rollback is new.')], now.place)
  return old ? [weaker('The rollback is gone.')] : []
}

/** A symptom runs only on request and unlocks nothing, so it may come and go. Its own checks still have to stay. */
export function compareSymptoms(old: Symptom[] = [], now: Symptom[] = [], versions: Versions): Change[] {
  const { pairs, gone, added } = pairContingencies(old, now)
  const nameOf = ({ section, title }: Symptom): string => `${section ? 'section' : 'symptom'} ${quoted(title)}`
  const tabsOf = ({ steps = [] }: Symptom): string =>
    JSON.stringify(steps.flatMap(({ when }, at) => (when ? [at, when] : [])))
  const rules: Rules<Symptom> = {
    match: () => true,
    steps: (was, is) => (tabsOf(was) === tabsOf(is) ? [] : [weaker(`The tabs of the ${nameOf(is)} have changed.`)]),
  }
  return [
    ...gone.map((symptom) => ({ what: `The ${nameOf(symptom)} is gone.`, weakens: symptom.section === 'rollback' })),
    ...added.flatMap((symptom) => located([harmless(`The ${nameOf(symptom)} is new.`)], symptom.place)),
    ...[...pairs].flatMap(([was, is]) => compareCells(was, is, `the ${nameOf(is)}`, rules, versions)),
  ]
}

/** The lists of the loops around each guard. They decide how often it is tried, and which values it sees. */
function loopsAround(guard: Guard, { plan }: Version): string {
  const loops = planNodesIn(plan.body).filter((node) => node.kind === 'loop')
  return loops.flatMap(({ of, body }) => (guardsIn(body).includes(guard) ? of : [])).join()
}

/** `steps` maps each old step that is still there to its new text. */
export function compareGuards(steps: Map<Step, Step>, versions: Versions): Change[] {
  const { old, now } = versions
  const { pairs, gone, added } = pairContingencies(guardsIn(old.plan.body), guardsIn(now.plan.body))
  const [guarded, stillGuarded] = [guardsOfSteps(old.plan.body), guardsOfSteps(now.plan.body)]
  const stepsUnder = (guard: Guard): Step[] =>
    [...steps].flatMap(([was, is]) => (guarded.get(was)?.includes(guard) ? is : []))
  const lost = gone.flatMap((guard) =>
    located(
      [weaker(`The guard ${quoted(guard.title)} is gone.`)],
      stepsUnder(guard)[0]?.place ?? startOf(now.file),
      guard.id,
    ),
  )
  const gained = added.flatMap((guard) => {
    const effect = guard.parts.map((cell) => now.effectOf(cell)).find(Boolean)
    const what = `The guard ${quoted(guard.title)} is new${effect ? `, and "${effect}" in it changes things` : ''}.`
    return located([{ what, weakens: effect !== undefined }], guard.place, guard.id)
  })
  const changed = [...pairs].flatMap(([was, is]) => {
    const name = `the guard ${quoted(is.title)}`
    const escaped = stepsUnder(was).filter((step) => stillGuarded.get(step)?.includes(is) === false)
    const covered = [...steps].flatMap(([step, next]) =>
      stillGuarded.get(next)?.includes(is) && !guarded.get(step)?.includes(was) ? next : [],
    )
    const moves = [
      ...covered.flatMap(({ place, id }) => located([harmless(`The step now stands under ${name}.`)], place, id)),
      ...escaped.flatMap(({ place, id }) => located([weaker(`The step no longer stands under ${name}.`)], place, id)),
      ...(loopsAround(was, old) === loopsAround(is, now) ? [] : [weaker(`The loops around ${name} have changed.`)]),
    ]
    return located([...moves, ...compareCells(was, is, name, {}, versions)], is.place, is.id)
  })
  return [...lost, ...gained, ...changed]
}
