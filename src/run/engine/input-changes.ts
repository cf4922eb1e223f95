import { checkInput, resolveInputs } from '../../plan/inputs.ts'
import { namesUsedBy } from '../../plan/names.ts'
import { namesIn } from '../../plan/template.ts'
import { isImplicitInput } from '../actions/dependencies.ts'
import { askedAgain } from '../progress/lost-secrets.ts'
import type { Group, RunState, StepRun } from '../state/state.ts'
import { stepRunsOf } from '../progress/status.ts'
import { compareTurns, reopeningPoint, scopesAround } from '../state/tree.ts'

/** Evidence about one value says nothing about another, so a used input changes only if its users are reopened. */
export function refusalOfInputs(state: RunState, given: Record<string, string>, from?: StepRun): string | undefined {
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

function firstUser(state: RunState, name: string, from?: StepRun): StepRun | undefined {
  const stepRuns = stepRunsOf(state)
  const reopened = from && reopeningPoint(from)
  const remaining = reopened ? stepRuns.filter((stepRun) => compareTurns(stepRun, reopened) < 0) : stepRuns
  const uses = (stepRun: StepRun): boolean =>
    namesUsedBy(stepRun.step).has(name) || groupsAround(stepRun).some(({ node }) => namesUsedBy(node).has(name))
  const isImplicit = isImplicitInput(state.created.plan, name)
  return remaining.find((stepRun) => {
    const hasBegun = stepRun.values !== undefined || stepRun.phase === 'skipped'
    if (hasBegun) return isImplicit || uses(stepRun)
    return groupsAround(stepRun).some(({ entry, node }) => entry && namesUsedBy(node).has(name))
  })
}

function groupsAround(stepRun: StepRun): Group[] {
  return scopesAround(stepRun).flatMap(({ group }) => group ?? [])
}
