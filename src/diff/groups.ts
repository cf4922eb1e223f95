// Compares the loops and includes that stand around the steps.
import { sizesOf, toleranceOf } from '../plan/batches.ts'
import { MAX_ITEMS } from '../plan/limits.ts'
import { folderOf, joinPath } from '../plan/paths.ts'
import { type Include, type Loop, type PlanNode, planNodesIn, type Renamed, type Step } from '../plan/plan.ts'
import { type Change, located, quoted, startOf, weaker } from './change.ts'
import { compareConditions } from './conditions.ts'
import { compareSymptoms } from './contingencies.ts'
import { compareFields, unreported } from './fields.ts'
import { compareInputs } from './inputs.ts'
import { pairUp } from './pairing.ts'
import { compareValues } from './values.ts'
import type { Version, Versions } from './version.ts'

type Group = Loop | Include

const APART = { id: unreported, when: unreported, body: unreported, guards: unreported }

function groupsAround(body: PlanNode[], around: Group[] = []): [Step, Group[]][] {
  return body.flatMap((node): [Step, Group[]][] =>
    node.kind === 'step' ? [[node, around]] : groupsAround(node.body, [...around, node]),
  )
}

function nameOf(group: Group): string {
  return group.kind === 'loop' ? `the loop over ${group.of}` : `the include of ${quoted(group.src)}`
}

/** An include that gives no values and has no condition only says in which file a step is written. */
function isBare(group: Group): boolean {
  return group.kind === 'include' && !group.when && !group.inputs.length && !group.env
}

/** `steps` maps each old step that is still there to its new text. */
export function compareGroups(steps: Map<Step, Step>, renamed: Renamed, versions: Versions): Change[] {
  const [before, after] = [versions.old, versions.now].map(({ plan }) => new Map(groupsAround(plan.body)))
  const [successors, taken] = [new Map<Group, Group>(), new Set<Group>()]
  const changes = [...steps].flatMap(([was, is]) => {
    const [old, now] = [before?.get(was) ?? [], after?.get(is) ?? []]
    const { pairs, gone, added } = pairUp(old, now, nameOf, ({ kind }) => kind)
    const depths = [...pairs.values()].map((group) => now.indexOf(group))
    const isTurned = depths.some((depth, at) => depth < (depths[at - 1] ?? 0))
    const moves = [
      ...gone.map((group) => ({ what: `The step has left ${nameOf(group)}.`, weakens: !isBare(group) })),
      ...added.map((group) => ({ what: `The step has moved into ${nameOf(group)}.`, weakens: !isBare(group) })),
      ...(isTurned ? [weaker('The loops and includes around the step are nested in another order.')] : []),
    ]
    const inGroups = [...pairs].flatMap(([group, next]) => {
      if (successors.get(group) === next) return []
      // Two loops take every item through the first before any starts the second, and one loop does not.
      if (successors.has(group) || taken.has(next))
        return {
          what: `The step now shares ${nameOf(next)} with other steps than before.`,
          weakens: !isBare(group) || !isBare(next),
        }
      successors.set(group, next)
      taken.add(next)
      return located(
        [...compareConditions(group, next, renamed, versions), ...compareGroup(group, next, versions)],
        next.place,
        is.id,
      )
    })
    return located([...moves, ...inGroups], is.place, is.id)
  })
  const loops = planNodesIn(versions.now.plan.body).filter((node) => node.kind === 'loop')
  return [...changes, ...loops.flatMap((loop) => (taken.has(loop) ? [] : risksOfNew(loop, versions.old)))]
}

/** What a loop drops or collects outlasts it. */
function risksOfNew(loop: Loop, old: Version): Change[] {
  const isFollowed = planNodesIn(old.plan.body).some(
    (node) => node.kind === 'loop' && (node.of === loop.of || node.item === loop.item),
  )
  const risks = [
    ...(loop.tolerate && isFollowed ? ['has "tolerate", and other loops skip the items that it drops'] : []),
    ...(loop.collect ?? [])
      .filter((name) => old.dependsOn(name))
      .map((name) => `collects ${name}, which is read elsewhere`),
  ]
  return located(
    risks.map((risk) => weaker(`A new loop over ${loop.of} ${risk}.`)),
    loop.place,
  )
}

function compareGroup(old: Group, now: Group, versions: Versions): Change[] {
  return old.kind === 'loop' ? compareLoops(old, now as Loop, versions) : compareIncludes(old, now as Include, versions)
}

/** A share and a number compare differently for each length of the list. @throws ValueError */
function forEveryLength(test: (length: number) => boolean): boolean {
  for (let length = 1; length <= MAX_ITEMS; length++) if (!test(length)) return false
  return true
}

/** @throws ValueError */
function hasSmallerBatches(old: Loop, now: Loop): boolean {
  return forEveryLength((length) => {
    const [was, is] = [sizesOf(old.parallel ?? '1', length), sizesOf(now.parallel ?? '1', length)]
    const sizeAt = (sizes: number[], round: number): number => sizes[round] ?? sizes.at(-1) ?? 1
    // No failure in the canary is tolerated, so it may neither go nor shrink.
    const keepsCanary = !now.tolerate || was.length === 1 || (is.length > 1 && is[0] === was[0])
    return keepsCanary && [...was, ...is].every((_, round) => sizeAt(is, round) <= sizeAt(was, round))
  })
}

function compareLoops(old: Loop, now: Loop, versions: Versions): Change[] {
  return compareFields(old, now, nameOf(old), {
    ...APART,
    parallel: hasSmallerBatches,
    tolerate: () =>
      now.tolerate === undefined ||
      forEveryLength((length) => toleranceOf(now.tolerate ?? '0', length) <= toleranceOf(old.tolerate ?? '0', length)),
    allowEmpty: () => !now.allowEmpty,
    collect: () =>
      (old.collect ?? []).every((name) => now.collect?.includes(name)) &&
      (now.collect ?? []).every((name) => old.collect?.includes(name) || !versions.old.dependsOn(name)),
  })
}

function compareIncludes(old: Include, now: Include, versions: Versions): Change[] {
  const fileOf = ({ file }: Version, { src }: Include): string => joinPath(folderOf(file), src)
  const files: [string, string] = [fileOf(versions.old, old), fileOf(versions.now, now)]
  const apart = { ...APART, inputs: unreported, bindings: unreported, env: unreported, troubles: unreported }
  const inItsFile = [
    ...compareInputs(old.inputs, now.inputs, files, versions),
    ...compareValues(old.env, now.env, '"env"', versions),
    ...compareSymptoms(old.troubles, now.troubles, versions),
  ]
  return [
    // The steps of the other file are compared like any others.
    ...compareFields(old, now, nameOf(old), { ...apart, src: () => true }),
    ...compareValues(old.bindings, now.bindings, `the attributes of ${nameOf(now)}`, versions),
    ...located(inItsFile, startOf(files[1]), ''),
  ]
}
