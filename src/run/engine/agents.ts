// What an agent may ask of a run. Whatever is not listed here is refused, and so is any request that is added later.
import { isEvidence } from '../../plan/evidence-cells.ts'
import { isActionAt, isBroken, isDone, recheckableParts } from '../progress/parts.ts'
import { currentSteps, hasFailed } from '../progress/status.ts'
import type { Request } from '../protocol/messages.ts'
import type { Actor } from '../state/events.ts'
import type { RunState, StepRun } from '../state/state.ts'

type Allowed = Partial<Record<Request['type'], string[]>>

const GO = ['key', 'pace', 'seen']
/** The requests that an agent may make, each with the fields that it may have. */
const IN_A_RUN: Allowed = {
  note: ['text'],
  inputs: ['inputs', 'remade'],
  run: GO,
  recheck: [...GO, 'batch'],
  rerun: [...GO, 'batch'],
}
/** A check has no action and unlocks nothing. It goes on past each failure, which it reports all the same. */
const IN_A_CHECK: Allowed = { ...IN_A_RUN, override: [...GO, 'reason'], skip: ['key', 'seen'], stop: [] }

export function isAgent({ via }: Actor): boolean {
  return via === 'agent'
}

/** Whether an agent has started this run, and no person has moved it since. */
export function isAgentsRun({ created, isTakenOver, isPasted }: RunState): boolean {
  return isAgent(created.by) && !isTakenOver && !isPasted
}

export function mayStartActions(state: RunState, by: Actor): boolean {
  return !isAgent(by) || (by.mayAct === true && isAgentsRun(state))
}

/** Whether this request of a person's ends an agent's part in the run. */
export function takesOver(state: RunState, { type }: Pick<Request, 'type'>, by: Actor): boolean {
  return !isAgent(by) && isAgentsRun(state) && type !== 'note' && type !== 'check-lock'
}

/** Whether this secret is one that the agent's server gets for itself, from a command or from its environment. */
export function isServersSecret({ created, inputs, fetched }: RunState, name: string): boolean {
  const isInPage = created.plan.inputs.some((input) => input.name === name && input.inPage)
  return inputs.get(name) === null && (fetched.has(name) || isInPage || created.check !== undefined)
}

/** Why this request is refused because an agent makes it. It has to pass the rules for a person's requests too. */
export function refusalOfAgent(state: RunState, request: Request, by: Actor): string | undefined {
  if (!isAgent(by)) return undefined
  const fields = (state.created.check ? IN_A_CHECK : IN_A_RUN)[request.type]
  const isListed = ([name, value]: [string, unknown]): boolean =>
    name === 'type' || value === undefined || fields?.includes(name) === true
  if (!fields || !Object.entries(request).every(isListed)) return 'Only a person may ask for that.'
  if (request.type === 'note') return undefined
  if (!isAgentsRun(state))
    return `A person has ${isAgent(state.created.by) ? 'taken this run over' : 'started this run'}, so an agent may only read it and add notes.`
  if (request.type === 'inputs')
    return Object.keys(request.inputs).every((name) => isServersSecret(state, name))
      ? undefined
      : 'Only a person may give a value once a run has started.'
  if (state.created.check) return undefined
  return currentSteps(state)
    .map((stepRun) => refusalAtStep(state, stepRun, request, by))
    .find(Boolean)
}

function refusalAtStep(state: RunState, stepRun: StepRun, { type }: Request, by: Actor): string | undefined {
  const { key, question } = stepRun
  if (stepRun.scope.debt) return `Step "${key}" is owed, and only a person may have it done.`
  if (type === 'run') {
    if (question && question.kind !== 'lock') return `Step "${key}" waits for a person.`
    return waitsBeforeAction(stepRun) && !mayStartActions(state, by)
      ? `Step "${key}" waits before an action, which a person has to start.`
      : undefined
  }
  if (!hasFailed(stepRun)) return undefined
  if (type === 'rerun') return stepRun.act && `Step "${key}" has started an action, so only a person may run it again.`
  // A recheck accepts each failed cell that it does not run again, and that would be an override.
  const rechecked = recheckableParts(state, stepRun).filter((index) => !isEvidence(stepRun.step.parts[index]))
  return stepRun.parts.some((part, index) => isBroken(part) && !rechecked.includes(index))
    ? `A cell of step "${key}" did not pass, and a recheck would not run it again. Only a person may accept that.`
    : undefined
}

function waitsBeforeAction(stepRun: StepRun): boolean {
  const next = stepRun.parts.findIndex((part) => !isDone(part))
  return stepRun.phase === 'waiting' && stepRun.values !== undefined && isActionAt(stepRun, next)
}
