// Builds and resets the tree of passes that a run walks through.
import { inBatches } from '../../plan/batches.ts'
import type { Include, Loop, PlanNode, Step } from '../../plan/plan.ts'
import type { Bindings, EventOf } from './events.ts'
import type { Group, RunState, Scope, StepRun } from './state.ts'
import type { Values, Variable } from './values.ts'

export const MAIN_LANE = 'main'

type Index = Pick<RunState, 'stepRuns' | 'groups'>

export function makeScope(index: Index, body: PlanNode[], head: Omit<Scope, 'children' | 'cursor'>): Scope {
  const scope: Scope = { ...head, children: [], cursor: 0 }
  scope.children = body.map((node) => makeNode(index, node, scope))
  return scope
}

export function makeNode(index: Index, node: PlanNode, scope: Scope): StepRun | Group {
  return node.kind === 'step' ? makeStepRun(index, node, scope) : makeGroup(index, node, scope)
}

function makeStepRun(index: Index, step: Step, scope: Scope): StepRun {
  const parts = step.parts.map(() => ({ status: 'pending' as const }))
  const stepRun: StepRun = { kind: 'step-run', key: step.id + scope.suffix, step, scope, phase: 'idle', parts }
  index.stepRuns.set(stepRun.key, stepRun)
  return stepRun
}

function makeGroup(index: Index, node: Loop | Include, scope: Scope): Group {
  const group: Group = { kind: 'group', key: node.id + scope.suffix, node, scope, passes: [], batches: [], cursor: 0 }
  group.passes = [makeScope(index, node.body, { group, suffix: scope.suffix, lane: scope.lane })]
  group.batches = [group.passes]
  index.groups.set(group.key, group)
  return group
}

export function enterInclude(group: Group, entry: Values, bindings: Bindings): void {
  const locals = Object.entries(bindings).map(([name, bound]): [string, Variable] => [
    name,
    { ...(typeof bound === 'string' ? { value: bound } : { ...bound, from: entry }), exported: true },
  ])
  group.entry = entry
  for (const pass of group.passes) pass.locals = Object.fromEntries(locals)
}

export function enterGroup(index: Index, group: Group, entry: Values, event: EventOf<'group-entered'>): void {
  const { items, first = [], width = 1, tolerance } = event
  const { node } = group
  if (node.kind !== 'loop') throw new Error(`${group.key} is not a loop`)
  forgetPasses(index, group)
  const counts = new Map<string, number>()
  const sizes = [...first, width]
  Object.assign(group, { entry, tolerance, isParallel: sizes.some((size) => size > 1), hasCanary: first.length > 0 })
  const passFor = (item: string, round: number, position: number): Scope => {
    const count = (counts.get(item) ?? 0) + 1
    counts.set(item, count)
    const label = item.replace(/[[\]#%]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`)
    const suffix = `${group.scope.suffix}[${label}${count > 1 ? `#${count}` : ''}]`
    const locals = { [node.item]: { value: item, exported: true } }
    const lane = group.isParallel ? `${group.scope.lane}/${position}` : group.scope.lane
    return makeScope(index, node.body, { group, item, round, locals, suffix, lane })
  }
  group.batches = inBatches(items, sizes).map((batch, round) => batch.map((item, at) => passFor(item, round, at)))
  group.passes = group.batches.flat()
}

function forgetPasses(index: Index, group: Group): void {
  for (const node of nodesIn(group.passes)) index[node.kind === 'step-run' ? 'stepRuns' : 'groups'].delete(node.key)
}

/** Every step and group in these scopes, however deep. */
export function nodesIn(scopes: Scope[]): (StepRun | Group)[] {
  return scopes.flatMap(({ children }) =>
    children.flatMap((node) => [node, ...(node.kind === 'group' ? nodesIn(node.passes) : [])]),
  )
}

export function stepRunsIn(node: StepRun | Group): StepRun[] {
  return node.kind === 'step-run' ? [node] : node.passes.flatMap((pass) => pass.children.flatMap(stepRunsIn))
}

/** The scopes around a step or loop, outermost first. */
export function scopesAround({ scope }: StepRun | Group): Scope[] {
  return scope.group ? [...scopesAround(scope.group), scope] : [scope]
}

export function resetStepRun(index: Index, stepRun: StepRun): void {
  stepRun.scope.children[stepRun.scope.children.indexOf(stepRun)] = makeStepRun(index, stepRun.step, stepRun.scope)
}

export function isInBatch(stepRun: StepRun): boolean {
  return outerBatchPassOf(stepRun) !== undefined
}

export function planNodeOf(node: StepRun | Group): PlanNode {
  return node.kind === 'step-run' ? node.step : node.node
}

function roundOf({ round = 0 }: Scope): number {
  return round
}

/** Moves the loop's cursor back to this batch, if it is beyond it. */
export function returnToBatch(group: Group, round: number): void {
  group.cursor = Math.min(group.cursor, group.batches.slice(0, round).flat().length)
}

/** The pass of the outermost loop with batches around this step. */
export function outerBatchPassOf(stepRun: StepRun): Scope | undefined {
  return stepRun.scope.debt ? undefined : scopesAround(stepRun).find(({ group }) => group?.isParallel)
}

/** Whether the two stand in different passes of one loop that go together. */
export function areInOneBatch(one: StepRun | Group, other: StepRun | Group): boolean {
  const others = scopesAround(other)
  const own = scopesAround(one).find((scope, depth) => scope !== others[depth])
  const beside = others.find(({ group }) => group && group === own?.group)
  return !!own?.group && !!beside && roundOf(own) === roundOf(beside)
}

/** Returns a negative number if `one` is taken before `other`. The items of a batch take a step at the same time. */
export function compareTurns(one: StepRun | Group, other: StepRun | Group): number {
  return compareOrder(turnOf(one), turnOf(other))
}

export function compareOrder(first: number[], second: number[]): number {
  return first.map((number, depth) => number - (second[depth] ?? number)).find(Boolean) ?? 0
}

/** A place in the order of the run: the position in each scope, and the round of each loop. Repayments come last. */
export function turnOf(node: StepRun | Group): number[] {
  const { group, children, debt } = node.scope
  if (debt) return [Number.MAX_SAFE_INTEGER]
  return [...(group ? [...turnOf(group), roundOf(node.scope)] : []), children.indexOf(node)]
}

/** Returns the scopes that take each step together with this scope, including itself. */
function batchOf(scope: Scope): Scope[] {
  if (!scope.group) return [scope]
  const round = roundOf(scope)
  const passes = counterpartsOf(scope.group).flatMap(({ batches }) => batches[round] ?? [])
  // The one pass of a group that was skipped, or not yet entered, has no item to run for.
  return passes.filter((pass) => pass === scope || pass.locals)
}

function counterpartsOf(group: Group): Group[] {
  const place = group.scope.children.indexOf(group)
  return batchOf(group.scope).map(({ children }) => children[place] as Group)
}

/** Makes this step, for its whole batch, and everything after it, as if it had not been reached. */
export function resetFrom(index: Index, stepRun: StepRun): void {
  const start = reopeningPoint(stepRun)
  const from = start.scope.children.indexOf(start)
  for (const scope of batchOf(start.scope)) resetTail(index, scope, from)
  for (let scope = start.scope; scope.group; scope = scope.group.scope) {
    const round = roundOf(scope)
    const place = scope.group.scope.children.indexOf(scope.group)
    for (const group of counterpartsOf(scope.group)) {
      for (const pass of group.batches.slice(round + 1).flat()) resetTail(index, pass, 0)
      returnToBatch(group, round)
      resetTail(index, group.scope, place + 1)
      group.scope.cursor = Math.min(group.scope.cursor, place)
    }
  }
}

/** Going back to where a loop begins enters it anew, so that it reads its list again. */
export function reopeningPoint(stepRun: StepRun): StepRun | Group {
  const passless = scopesAround(stepRun).find((scope) => scope.group && !scope.locals)
  let node: StepRun | Group = passless?.group ?? stepRun
  while (node.scope.group && node.scope.children[0] === node && roundOf(node.scope) === 0) {
    node = node.scope.group
  }
  return node
}

function resetTail(index: Index, scope: Scope, from: number): void {
  scope.cursor = Math.min(scope.cursor, from)
  scope.children = scope.children.map((child, position) => {
    if (position < from) return child
    if (child.kind === 'group') forgetPasses(index, child)
    return makeNode(index, planNodeOf(child), scope)
  })
}

/** The included runbooks around a step or group, outermost first. */
export function includesAround(node: StepRun | Group): Include[] {
  return scopesAround(node).flatMap(({ group }) => (group?.node.kind === 'include' ? group.node : []))
}
