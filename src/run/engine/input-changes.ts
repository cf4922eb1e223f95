import { checkInput, resolveInputs } from '../../plan/inputs.ts'
import { namesUsedBy } from '../../plan/names.ts'
import { namesIn } from '../../plan/template.ts'
import { isImplicitInput } from '../actions/dependencies.ts'
import { askedAgain } from '../progress/lost-secrets.ts'
import type { Group, RunState, Slot } from '../state/state.ts'
import { slotsOf } from '../progress/status.ts'
import { compareTurns, reopeningPoint, scopesAround } from '../state/tree.ts'

/** Evidence about one value says nothing about another, so a used input changes only if its users are reopened. */
export function refusalOfInputs(state: RunState, given: Record<string, string>, from?: Slot): string | undefined {
  const specs = [...state.created.plan.inputs, ...askedAgain(state)]
  for (const [name, value] of Object.entries(given)) {
    const spec = specs.find((input) => input.name === name)
    const problem = spec ? checkInput(spec, value) : resolveInputs(specs, { [name]: value }).problems[0]?.message
    if (problem) return problem
    const known = state.inputs.get(name)
    if (typeof known !== 'string' || known === value) continue
    if (namesIn(state.created.plan.lock ?? '').includes(name))
      return `${name} is part of the lock's name, so it cannot change. Start a new run.`
    const user = firstUser(state, spec?.variable ?? name, from)
    if (user) return `Step "${user.key}" has already used ${name}. To change it, go back to that step.`
  }
  return undefined
}

function firstUser(state: RunState, name: string, from?: Slot): Slot | undefined {
  const slots = slotsOf(state)
  const reopened = from && reopeningPoint(from)
  const remaining = reopened ? slots.filter((slot) => compareTurns(slot, reopened) < 0) : slots
  const uses = (slot: Slot): boolean =>
    namesUsedBy(slot.step).has(name) || groupsAround(slot).some(({ node }) => namesUsedBy(node).has(name))
  const isImplicit = isImplicitInput(state.created.plan, name)
  return remaining.find((slot) => {
    const hasBegun = slot.values !== undefined || slot.phase === 'skipped'
    if (hasBegun) return isImplicit || uses(slot)
    return groupsAround(slot).some(({ entry, node }) => entry && namesUsedBy(node).has(name))
  })
}

function groupsAround(slot: Slot): Group[] {
  return scopesAround(slot).flatMap(({ group }) => group ?? [])
}
