// Says whether an input can still be given another value.
import { checkInput, resolveInputs, withOptions } from '../../plan/inputs.ts'
import { namesUsedBy } from '../../plan/names.ts'
import { isAction, stepsOf, variableOf, type Input, type Step } from '../../plan/plan.ts'
import { namesIn } from '../../plan/template.ts'
import { inputsBehind, namesReadBy, isImplicitInput } from '../actions/dependencies.ts'
import { whyLeftOut } from '../progress/branches.ts'
import { askedAgain } from '../progress/lost-secrets.ts'
import { stepRunsOf } from '../progress/status.ts'
import type { Remade } from '../protocol/messages.ts'
import type { Group, PartState, RunState, StepRun } from '../state/state.ts'
import { compareTurns, reopeningPoint, scopesAround } from '../state/tree.ts'

/** Checks the values that are given, and those that the inputs' commands have made of them. */
export function refusalOfChange(
  state: RunState,
  { inputs = {}, remade = {} }: { inputs?: Record<string, string>; remade?: Remade },
  from?: StepRun,
): string | undefined {
  const { inputs: fetched = {}, options = {} } = remade
  const plan = withOptions(state.created.plan, options)
  const renewed = remade.options ? { ...state, created: { ...state.created, plan } } : state
  const relisted = Object.keys(options).flatMap((name) => {
    const value = inputs[name] ?? fetched[name] ?? state.inputs.get(name)
    const problem = value && refusalOfInputs(renewed, { [name]: value }, from)
    return problem ? `The choices of ${name} have changed with it. ${problem} Give it with the change.` : []
  })
  const refetched = Object.entries(fetched).flatMap(([name, value]) => {
    const problem = refusalOfInputs(renewed, { [name]: value }, from)
    return problem
      ? `${name} comes from its command, which now gives another value. ${problem} To keep the old value, give it with the change.`
      : []
  })
  return refusalOfInputs(renewed, inputs, from) ?? refetched[0] ?? relisted[0]
}

/** A step proves nothing about another value, so an input can change only if the steps that used it are reopened. */
export function refusalOfInputs(state: RunState, given: Record<string, string>, from?: StepRun): string | undefined {
  const specs = [...state.created.plan.inputs, ...askedAgain(state)]
  for (const [name, value] of Object.entries(given)) {
    const spec = specs.find((input) => input.name === name)
    const problem = spec ? checkInput(spec, value) : resolveInputs(specs, { [name]: value }).problems[0]?.message
    if (problem) return problem
    const known = state.inputs.get(name)
    const fixed = spec && typeof known === 'string' && known !== value && whyFixed(state, spec, from)
    if (fixed) return fixed
  }
  return undefined
}

/** Why this input cannot change, even if the run goes back to `from`. */
export function whyFixed(state: RunState, input: Input, from?: StepRun): string | undefined {
  const { name } = input
  if (namesIn(state.created.plan.lock ?? '').includes(name))
    return `${name} is part of the lock's name, so it cannot change. Start a new run.`
  const user = firstUser(state, variableOf(input), from)
  return user && `Step "${user.key}" has already used ${name}. To change it, go back to that step.`
}

export function firstUser(state: RunState, name: string, from?: StepRun): StepRun | undefined {
  const stepRuns = stepRunsOf(state)
  const reopened = from && reopeningPoint(from)
  const remaining = reopened ? stepRuns.filter((stepRun) => compareTurns(stepRun, reopened) < 0) : stepRuns
  const uses = (stepRun: StepRun): boolean =>
    namesUsedBy(stepRun.step).has(name) || groupsAround(stepRun).some(({ node }) => namesUsedBy(node).has(name))
  const input = state.created.plan.inputs.find((each) => variableOf(each) === name)
  const mayHaveRead = (stepRun: StepRun): boolean =>
    stepRun.parts.some((part) => {
      const attempt = state.attempts[(part.attempt ?? 0) - 1]
      if (!input || !attempt?.inputs.has(input.name)) return false
      return inputsBehind(state, stepRun, namesReadBy([attempt.cell], attempt.values), attempt.id).includes(name)
    })
  const steps = stepsOf(state.created.plan.body)
  // A confirmation in a step of its own, or a person's choice of a case, vouches for the target of the next action.
  const hasVouched = (stepRun: StepRun): boolean => {
    const { step, parts, taken } = stepRun
    const isWord = ({ status }: PartState): boolean => status === 'attested' || (status === 'overridden' && !!taken)
    if (step.parts.some(({ kind }) => kind === 'cell') || !parts.some(isWord)) return false
    const later = steps.slice(steps.findIndex(({ id }) => id === step.id))
    const isLeftOut = ({ id }: Step): boolean =>
      stepRuns.every((each) => each.step.id !== id || whyLeftOut(state, each) !== undefined)
    const next = later.find((each) => each.parts.some(isAction) && !isLeftOut(each))
    return next !== undefined && namesUsedBy(next).has(name)
  }
  const isImplicit = isImplicitInput(state.created.plan, name)
  return remaining.find((stepRun) => {
    if (stepRun.isNotTaken) return false
    const hasBegun = stepRun.values !== undefined || stepRun.phase === 'skipped'
    // An approver has signed all the values.
    if (hasBegun)
      return (
        isImplicit ||
        uses(stepRun) ||
        mayHaveRead(stepRun) ||
        hasVouched(stepRun) ||
        stepRun.parts.some(({ signed }) => signed)
      )
    return groupsAround(stepRun).some(({ entry, node }) => entry && namesUsedBy(node).has(name))
  })
}

function groupsAround(stepRun: StepRun): Group[] {
  return scopesAround(stepRun).flatMap(({ group }) => group ?? [])
}
