// A changed text has to keep each approval in front of what it guards, and must not be able to skip it.
import { type CaseCondition, casesAround, decisionOf, withoutCases } from '../../plan/branches.ts'
import { mayAssign, mayAssignUnnamed } from '../../plan/assignments.ts'
import { chainOf, namesInCondition } from '../../plan/condition.ts'
import { provesTheSame } from '../../plan/evidence.ts'
import { templateWithHome } from '../../plan/home.ts'
import { namesExpandedIn, namesUsedBy } from '../../plan/names.ts'
import {
  approvalOf,
  isAction,
  planNodesIn,
  stepsOf,
  type Include,
  type Part,
  type Plan,
  type PlanNode,
  type Step,
  type Renamed,
} from '../../plan/plan.ts'
import { idAfter } from '../../plan/new-ids.ts'
import { namesIn } from '../../plan/template.ts'
import type { RunEvent } from '../state/events.ts'

/** Matches the name of a function or an alias where it is defined. */
const DEFINED = /(?<=\b(?:function|alias) +)\w+|\b\w+(?= *\(\)\s*[{(])/g

/** A cell or a confirmation, with all that decides whether and how often it is reached. */
interface Placed {
  part: Part
  /** The id that its step has in the new text. */
  id: string
  step: Step
  /** Each thing that can skip it, as text that is equal for equal conditions. */
  conditions: string[]
  /** The lists of the loops around it. */
  lists: string[]
  /** The loops and includes around it, and then its step. */
  holders: PlanNode[]
}

/** Holds the new text against each text that the run has had, or two reloads could do what one may not. */
export function weakenedInRun(journal: RunEvent[], plan: Plan, latestRenamed: Renamed): string | undefined {
  let renamed = latestRenamed
  let isEarlier = false
  for (const event of journal.toReversed()) {
    if (event.type !== 'created' && event.type !== 'reloaded') continue
    const refusal = weakenedApproval(event.plan, plan, renamed)
    if (refusal) return isEarlier ? `${refusal} That goes by an earlier text of this run.` : refusal
    const before = Object.entries((event.type === 'reloaded' && event.renamed) || {})
    renamed = { ...renamed, ...Object.fromEntries(before.map(([id, next]) => [id, idAfter(renamed, next)])) }
    isEarlier = true
  }
  return undefined
}

/** Returns why the new text is refused, if it weakens an approval. */
export function weakenedApproval(before: Plan, after: Plan, renamed: Renamed): string | undefined {
  const [old, now] = [placedIn(before, renamed), placedIn(after, {})]
  for (const approval of old.filter(({ part }) => approvalOf(part))) {
    const needed = signaturesUpTo(old, approval)
    const kept = now.find(
      (each) => each.id === approval.id && approvalOf(each.part) && signaturesUpTo(now, each) >= needed,
    )
    const demand =
      kept && provesTheSame({ ...approval.step, when: kept.step.when }, approval.step)
        ? demandOn(sidesOf(before, old, approval), sidesOf(after, now, kept))
        : 'keep it, with its when= and no fewer signatures'
    if (demand) return `Step "${approval.step.id}" needs an approval, so the new text has to ${demand}.`
  }
  return undefined
}

function placedIn(plan: Plan, renamed: Renamed, body = plan.body, around: PlanNode[] = []): Placed[] {
  return body.flatMap((node) => {
    const holders = [...around, node]
    if (node.kind !== 'step') return placedIn(plan, renamed, node.body, holders)
    const conditions = holders.flatMap((holder, depth) => conditionsOf(plan, holder, holders.slice(0, depth)))
    const lists = around.flatMap((holder) => (holder.kind === 'loop' ? holder.of : []))
    return node.parts.map((part) => ({ part, id: idAfter(renamed, node.id), step: node, conditions, lists, holders }))
  })
}

function conditionsOf(plan: Plan, node: PlanNode, around: PlanNode[]): string[] {
  const tests: unknown[] = chainOf(node.when).map((when) =>
    when.test === 'case' ? rulesOf(plan, when) : { ...when, outer: undefined },
  )
  if (node.kind === 'loop' && node.allowEmpty) tests.push(node.of)
  // A condition means something else once an include, a loop or `env` gives other values to the names that it reads.
  const given = givenAround(
    plan,
    around,
    new Set([...namesTestedBy(plan, node), ...(node.kind === 'loop' ? [node.of] : [])]),
  )
  return tests.map((test) => JSON.stringify([node.kind, test, given]))
}

function choosesAround(plan: Plan, node: PlanNode): Step[] {
  return casesAround(node).flatMap(({ choose }) => stepsOf(plan.body).filter(({ id }) => id === choose))
}

/** A case is taken or not by all the rules of its `<Choose>`, since an earlier case wins. */
function rulesOf(plan: Plan, { choose, id }: CaseCondition): unknown {
  const step = stepsOf(plan.body).find((each) => each.id === choose)
  const decision = step && decisionOf(step)
  return [choose, id, step && withoutCases(step), decision?.on, decision?.cases.map(({ id, when }) => [id, when])]
}

function namesTestedBy(plan: Plan, node: PlanNode): string[] {
  return [
    ...choosesAround(plan, node).flatMap((step) => [...namesUsedBy(step)]),
    ...chainOf(node.when).flatMap(namesInCondition),
    ...(node.kind === 'loop' && node.allowEmpty ? [node.of] : []),
  ]
}

function givenAround(plan: Plan, around: PlanNode[], names: Set<string>): unknown[] {
  const given = around.toReversed().flatMap((holder) => {
    if (holder.kind === 'include') return givenBy(holder, names)
    if (holder.kind !== 'loop' || !names.has(holder.item)) return []
    names.add(holder.of)
    return [[holder.item, holder.of]]
  })
  return [...given, ...givenBy({ inputs: [], bindings: {}, env: plan.env }, names)]
}

/** Lists what is given to these names. It adds the names that those values read, for whatever stands further out. */
function givenBy(
  { inputs, bindings, env = {} }: Pick<Include, 'inputs' | 'bindings' | 'env'>,
  names: Set<string>,
): unknown[] {
  return [...names].flatMap((name) => {
    // Before version 3, a plan kept the `~` that the parser now writes as `${HOME}`.
    const ways = [
      bindings[name],
      env[name] && templateWithHome(env[name]),
      inputs.find((input) => input.name === name)?.default,
    ]
    for (const source of ways.flatMap((template) => namesIn(template ?? ''))) names.add(source)
    return ways.some((way) => way !== undefined) ? [[name, ...ways]] : []
  })
}

function signaturesUpTo(all: Placed[], last: Placed): number {
  return all
    .slice(0, all.indexOf(last) + 1)
    .reduce((sum, { id, part }) => sum + (id === last.id ? (approvalOf(part)?.count ?? 0) : 0), 0)
}

interface Sides {
  approval: Placed
  above: Placed[]
  below: Placed[]
  plan: Plan
}

function sidesOf(plan: Plan, all: Placed[], approval: Placed): Sides {
  const at = all.indexOf(approval)
  return { plan, approval, above: all.slice(0, at), below: all.slice(at + 1) }
}

function demandOn(old: Sides, now: Sides): string | undefined {
  if (now.approval.conditions.some((condition) => !old.approval.conditions.includes(condition)))
    return 'put it under no new or changed condition, on a loop or an include either'
  if (old.approval.lists.some((list) => !now.approval.lists.includes(list)))
    return 'keep it in its loop, where it is asked for each item'
  if (hasActionMovedAbove(old, now)) return 'keep it ahead of the actions that it guards'
  if (hasActionEscaped(old, now)) return 'keep the actions that it guards under the same conditions as itself'
  if (hasLostEnding(old, now)) return 'keep each <End> that stops a run without it, with its condition and its place'
  const changed = now.approval.holders
    .flatMap((holder) => namesTestedBy(now.plan, holder))
    .find((name) => sourcesOf(old, name) !== sourcesOf(now, name))
  return (
    changed && `add, change or drop nothing above it that may set ${changed}, which decides whether it is asked for`
  )
}

/** All that may give this name its value before the approval's step, as text that is equal for equal sources. */
function sourcesOf({ plan, approval, above }: Sides, name: string): string {
  const names = new Set([name])
  const setters = new Set<Placed>()
  const sets = ({ part, step }: Placed): boolean =>
    step !== approval.step &&
    part.kind === 'cell' &&
    (names.has(part.capture ?? '') ||
      (part.host === undefined &&
        (mayAssignUnnamed(part.lang, part.code) || [...names].some((each) => mayAssign(part.lang, part.code, each)))))
  // What a setter reads counts too, and so does a call of a function that it defines.
  for (let known = 0; known < names.size;) {
    known = names.size
    givenAround(plan, approval.holders, names)
    for (const setter of above.filter(sets)) {
      const code = codeOf(setter) ?? ''
      setters.add(setter)
      for (const each of [
        ...namesExpandedIn(code),
        ...(code.match(DEFINED) ?? []),
        ...setter.holders.flatMap((holder) => namesTestedBy(plan, holder)),
      ])
        names.add(each)
      givenAround(plan, setter.holders, names)
    }
  }
  const cells = above
    .filter((each) => setters.has(each))
    .map((setter) => {
      const { part, conditions, lists, holders } = setter
      return [
        codeOf(setter),
        part.kind === 'cell' && [part.capture, part.host],
        conditions,
        lists,
        givenAround(plan, holders, names),
      ]
    })
  const collected = planNodesIn(plan.body).flatMap((node) => (node.kind === 'loop' && node.collect) || [])
  // A run keeps the value of an input that it has, so a changed default changes nothing.
  const inputs = plan.inputs.flatMap((input) => (names.has(input.name) ? [[input.name, input.from]] : []))
  return JSON.stringify([cells, collected.filter((each) => names.has(each)), inputs.sort()])
}

function actionsIn(placed: Placed[]): Placed[] {
  return placed.filter(({ part }) => isAction(part))
}

function codeOf({ part }: Placed): string | undefined {
  return part.kind === 'cell' ? part.code.trim() : undefined
}

function hasActionMovedAbove(old: Sides, now: Sides): boolean {
  const grows = (side: 'above' | 'below', counts: (each: Placed) => boolean): number =>
    now[side].filter(counts).length - old[side].filter(counts).length
  const acts = ({ part }: Placed): boolean => isAction(part)
  // An action that was edited as it moved is known only by its step, or by there being one more above and one fewer below.
  if (grows('above', acts) > 0 && grows('below', acts) < 0) return true
  return [old.approval, ...actionsIn(old.below)].some(
    (guarded) =>
      grows('above', (each) => acts(each) && each.id === guarded.id) > 0 ||
      (acts(guarded) && grows('above', (each) => codeOf(each) === codeOf(guarded)) > 0),
  )
}

/** Whether an action that was skipped whenever the approval was can now run without it. */
function hasActionEscaped(old: Sides, now: Sides): boolean {
  return now.approval.conditions.some((condition) => {
    const split = ({ below }: Sides): Partial<Record<'under' | 'free', Placed[]>> =>
      Object.groupBy(actionsIn(below), ({ conditions }) => (conditions.includes(condition) ? 'under' : 'free'))
    const [{ under = [], free = [] }, { under: stillUnder = [], free: nowFree = [] }] = [split(old), split(now)]
    const isLike = (one: Placed, other: Placed): boolean => one.id === other.id || codeOf(one) === codeOf(other)
    const likes = (all: Placed[], action: Placed): number => all.filter((each) => isLike(each, action)).length
    return (
      (stillUnder.length < under.length && nowFree.length > free.length) ||
      under.some((action) => likes(nowFree, action) > likes(free, action))
    )
  })
}

/** Where an approval can be skipped, an `<End>` may be all that keeps such a run from the actions below. */
function hasLostEnding(old: Sides, now: Sides): boolean {
  const endingsIn = ({ above, below }: Sides): { rule: string; actions: Placed[] }[] => {
    const all = [...above, ...below]
    return all.flatMap(({ part, conditions, lists }, at) =>
      part.kind === 'ending' ? { rule: JSON.stringify([conditions, lists]), actions: actionsIn(all.slice(0, at)) } : [],
    )
  }
  const count = actionsIn([...old.above, ...old.below]).length
  const guarding = old.approval.conditions.length ? endingsIn(old).filter(({ actions }) => actions.length < count) : []
  return guarding.some(
    ({ rule, actions }) => !endingsIn(now).some((each) => each.rule === rule && each.actions.length <= actions.length),
  )
}
