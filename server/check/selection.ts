// Cuts a plan down to the checks that `stepgate check` tries.
import { codesOf } from '../../src/lint/code/linted-file.ts'
import { changesOf, usesOf } from '../../src/lint/code/variables.ts'
import { withoutCases } from '../../src/plan/branches.ts'
import { namesInExpectation } from '../../src/plan/names.ts'
import {
  type Cell,
  isAction,
  type Part,
  type Plan,
  type PlanNode,
  planNodesIn,
  type Step,
  stepsOf,
  variableOf,
} from '../../src/plan/plan.ts'
import { suggest } from '../../src/plan/suggest.ts'
import { namesIn } from '../../src/plan/template.ts'
import { seedKeyOf, valuesOf } from '../../src/run/state/lookup.ts'
import type { RunState } from '../../src/run/state/state.ts'
import { planNodeOf, scopesAround } from '../../src/run/state/tree.ts'
import type { Changes, Values } from '../../src/run/state/values.ts'
import { MACHINE } from '../lint/machine.ts'
import { Refusal } from '../system/refusal.ts'

export type Seeds = Record<string, Changes>

export class NothingToCheck extends Refusal {}

/** The values that an earlier run had at each pass of this step, and at the loops and includes around it. */
export function seedsFrom(state: RunState, id: string): Seeds {
  const isNamed = (node: PlanNode): boolean => [node, ...(node.guards ?? [])].some((each) => each.id === id)
  const passes = [...state.stepRuns.values(), ...state.groups.values()].filter(
    (node) => isNamed(planNodeOf(node)) && !node.scope.debt,
  )
  const nodes = passes.flatMap((node) => [...scopesAround(node).flatMap(({ group }) => group ?? []), node])
  return Object.fromEntries(nodes.map((node) => [seedKeyOf(node), withoutSecrets(valuesOf(state, node))]))
}

/** The journal has only a mark in the place of a secret, which means nothing outside its own run. */
function withoutSecrets({ variables, functions, settings, cwd, umask }: Values): Changes {
  const open = [...variables].filter(([, variable]) => variable && ('value' in variable || 'declaration' in variable))
  const written = <T extends object>(things: ReadonlyMap<string, T | null>): Record<string, T | null> =>
    Object.fromEntries([...things].filter(([, thing]) => thing && 'text' in thing))
  return { variables: Object.fromEntries(open), functions: written(functions), settings: written(settings), cwd, umask }
}

function chosenChecks(steps: Step[], id: string | undefined, seeded: Set<string>): Cell[] {
  const step = steps.find((each) => each.id === id)
  if (id !== undefined && !step)
    throw new Refusal(
      `There is no step "${id}". ${suggest(
        id,
        steps.map((each) => each.id),
      )}`,
    )
  const parts = step?.parts ?? steps.flatMap((each) => each.parts)
  // What follows a <Choose> or an <End> may not apply.
  const isEnd = (part: Part): boolean => isAction(part) || part.kind === 'decision' || part.kind === 'ending'
  const end = step || !parts.some(isEnd) ? parts.length : parts.findIndex(isEnd)
  const checks = parts.slice(0, end).filter((part): part is Cell => part.kind === 'cell' && part.verify)
  // To take a baseline anew would be to compare the present with itself.
  const tried = checks.filter(({ keep, capture = '' }) => !keep || !seeded.has(capture))
  if (tried.length) return tried
  throw new NothingToCheck(
    step
      ? `Step "${id}" has no verify cell to try.`
      : 'No verify cell comes before the first action. Name a step with --step.',
  )
}

/** No action is going to come, so each guard is tried where it stands. */
function withGuardsAsSteps(body: PlanNode[]): PlanNode[] {
  return body.flatMap(({ guards = [], ...node }) => [
    ...guards.map((guard): Step => ({ ...guard, kind: 'step' })),
    node.kind === 'step' ? node : { ...node, body: withGuardsAsSteps(node.body) },
  ])
}

/**
 * Gives a plan with no action, confirmation, rollback or lock. A check that lacks a value has that as its flaw.
 * `timeout` goes to each check that has no time limit of its own.
 */
export function checksOf(whole: Plan, id: string | undefined, seeds: Seeds, timeout?: string): Plan {
  const plan = { ...whole, body: withGuardsAsSteps(whole.body) }
  const steps = stepsOf(plan.body)
  const seeded = new Set(
    Object.values(seeds).flatMap(({ variables, functions }) => Object.keys({ ...variables, ...functions })),
  )
  const chosen = chosenChecks(steps, id, seeded)
  const lacking = lacksOf(plan, chosen, seeded)
  const cut = (body: PlanNode[]): PlanNode[] =>
    body.flatMap((node): PlanNode[] => {
      const when = withoutCases(node)
      if (node.kind !== 'step') {
        const inner = cut(node.body)
        return inner.length
          ? [{ ...node, when, [node.kind === 'loop' ? 'tolerate' : 'troubles']: undefined, body: inner }]
          : []
      }
      const own = chosen.filter((cell) => node.parts.includes(cell))
      const lacks = new Set(own.flatMap((cell) => lacking.get(cell) ?? []))
      const flaw = `A check needs ${[...lacks].join(' and ')}. To take such values from a run, give --step and --like RUN.`
      // A flaw ends its step, so the checks that can run come first.
      const parts = [
        ...own.filter((cell) => !lacking.has(cell)),
        ...own.filter((cell) => lacking.has(cell)).map((cell) => ({ ...cell, flaw, variables: undefined })),
      ].map((cell) => (timeout && !cell.timeout && !cell.within ? { ...cell, timeout } : cell))
      return parts.length
        ? [{ kind: 'step', id: node.id, title: node.title, when, place: node.place, parts, prose: [] }]
        : []
    })
  return { ...plan, lock: undefined, troubles: undefined, body: cut(plan.body) }
}

/** For each chosen check, the values that it reads and that only a cell which is not run would set. */
function lacksOf(plan: Plan, chosen: Cell[], seeded: Set<string>): Map<Cell, string[]> {
  const bound = planNodesIn(plan.body).flatMap((node) =>
    node.kind === 'loop' ? node.item : node.kind === 'include' ? node.inputs.map(variableOf) : [],
  )
  const given = new Set([
    ...seeded,
    ...bound,
    ...plan.inputs.filter(({ inPage }) => !inPage).map(variableOf),
    ...Object.keys(plan.env ?? {}),
  ])
  const setters = new Map<string, string>()
  const lacking = new Map<Cell, string[]>()
  for (const step of stepsOf(plan.body)) {
    for (const code of codesOf(step)) {
      const { cell, visits, calls } = code
      const { sets, exports } = changesOf(code, MACHINE)
      const names = [
        ...sets,
        ...exports,
        ...visits.flatMap(({ node }) => (node.type === 'Function' ? node.name.value : [])),
      ]
      if (!chosen.includes(cell)) {
        for (const name of names) setters.set(name, step.id)
        continue
      }
      const reads = [
        ...usesOf(code).map(({ name }) => name),
        ...calls.map(({ program }) => program),
        ...cell.expectations.flatMap(namesInExpectation),
        ...namesIn(cell.host ?? ''),
      ]
      const missing = [...new Set(reads)].filter(
        (name) => setters.has(name) && !given.has(name) && !names.includes(name),
      )
      if (missing.length)
        lacking.set(
          cell,
          missing.map((name) => `${name}, which step "${setters.get(name)}" sets`),
        )
      else for (const name of names) given.add(name)
    }
  }
  return lacking
}
