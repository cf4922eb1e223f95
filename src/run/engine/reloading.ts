// Decides whether a run may take a changed text, by trying it on a copy of the run.
import { runsTheSame } from '../../plan/evidence.ts'
import { checkInput, describeMissing } from '../../plan/inputs.ts'
import { type Input, type Plan, type Step, stepsOf, variableOf, type Renamed } from '../../plan/plan.ts'
import { reversed } from '../../plan/new-ids.ts'
import { renamedSteps } from '../../plan/renaming.ts'
import { namesIn } from '../../plan/template.ts'
import { apply, fold, markOrphaned } from '../fold/fold.ts'
import { keyAfter } from '../fold/rename.ts'
import { currentSteps, hasFailed, isSettled, stepRunsOf } from '../progress/status.ts'
import { openRollbacks } from '../progress/undoing.ts'
import type { Request } from '../protocol/messages.ts'
import { type Actor, type EventBody, JOURNAL_VERSION, type RunEvent, type Text } from '../state/events.ts'
import type { RunState } from '../state/state.ts'
import { weakenedInRun } from './kept-approvals.ts'
import { cautionAboutUndoing, droppedTarget, stepsByOldId } from './kept-rollbacks.ts'
import { keptValues, writtenValue, type KeptValue } from './kept-values.ts'
import { mendingFor } from './mending.ts'
import { refusalOfReloadAtNever } from './no-override.ts'
import { firstUser, refusalOfInputs } from './changing-inputs.ts'

export type ReloadRequest = Extract<Request, { type: 'reload' }>

export interface Changed {
  plan: Plan
  text?: Text
  /** Why the text may change what undoes an act, if it does. */
  reason?: string
}

export interface Refused {
  refusal: string
  /** The step that the run would have to go back to. */
  from?: string
  /** Whether all that is missing is a reason for a changed rollback. */
  needsReason?: boolean
}

/** A value that the run keeps, and what it takes to have the new one. */
export interface Offer extends KeptValue {
  /** The step that has used the old value: by its key before the reload, and after it. */
  from?: { before: string; after: string }
  /** Whether the value names the run's lock, so that only a new run can have another. */
  isFixed: boolean
}

export interface Reloading {
  events: EventBody[]
  /** The values to give once the text is taken: those asked for, and the defaults of new inputs. */
  inputs: Record<string, string>
  /** The copy of the run, with the events applied. */
  state: RunState
  /** The inputs whose preset or default has changed, in the order in which the run used them. */
  offers: Offer[]
  /** Names the acts that would be undone by other commands. */
  caution?: string
}

/** Records the new text. If that reopens a step that has acted or failed, the run then waits to be told to go on. */
export function recordReload(state: RunState, changed: Changed, by: Actor, record: (event: EventBody) => void): void {
  const standing = state.acts.filter(({ isReplaced }) => !isReplaced)
  const hadFailed = currentSteps(state).some(hasFailed)
  // Two plans are compared by the rules of the journal's version.
  if (state.version < JOURNAL_VERSION) record({ type: 'version-raised', version: JOURNAL_VERSION })
  const reason = cautionAboutUndoing(state, changed.plan) && changed.reason?.trim()
  record({ type: 'reloaded', plan: changed.plan, text: changed.text, reason, ...mendingFor(state, changed.plan), by })
  const reopened = standing.filter(({ isReplaced }) => isReplaced).map(({ stepRun }) => `"${stepRun.key}"`)
  const current = currentSteps(state)
  if (current.some(hasFailed) || !(reopened.length || hadFailed)) return
  const acted = reopened.length ? ` These have acted already, and would act again: ${reopened.join(', ')}.` : ''
  const message = `The runbook has changed at this step, so it and all later steps are open again.${acted}`
  for (const { key } of current) record({ type: 'step-failed', slot: key, message })
}

export function tryReload(
  journal: RunEvent[],
  changed: Changed,
  request: Pick<ReloadRequest, 'from' | 'inputs' | 'reason'>,
  by: Actor,
): Reloading | Refused {
  const state = fold(journal)
  // A step whose runner has died is unknown, although no event says so until the next runner starts.
  markOrphaned(state)
  const events: EventBody[] = []
  const record = (event: EventBody): void => {
    events.push(event)
    apply(state, { ...event, at: state.updatedAt })
  }
  const renamed = renamedSteps(state.created.plan, changed.plan)
  const lost = whatWouldBeLost(journal, state, changed.plan)
  if (lost) return { refusal: lost }
  const caution = cautionAboutUndoing(state, changed.plan)
  const { from, reason } = request
  if (from) record({ type: 'reopened', slot: from.key, reason: from.pastIrreversible?.trim() || undefined, by })
  const settled = stepRunsOf(state).filter(isSettled)
  recordReload(state, { ...changed, reason }, by, record)
  const undone = settled.find((stepRun) => state.stepRuns.get(stepRun.key) !== stepRun)
  if (undone) {
    const key = keyAfter(reversed(renamed), undone.key)
    const refusal = `Step "${key}" is ${undone.phase}, but in the new text it has changed or gone, or has another step before it. The run would have to go back to it.`
    return { refusal, from: key }
  }
  const inputs = { ...request.inputs }
  for (const input of changed.plan.inputs.filter(({ name }) => !Object.hasOwn(inputs, name))) {
    const known = state.inputs.get(input.name)
    const problem = typeof known === 'string' && checkInput(input, known)
    if (problem) return { refusal: `Under the new text: ${problem}` }
    if (known !== undefined || input.askLater) continue
    const value = writtenValue(changed.plan, state.created.preset?.name, input) ?? (input.optional ? '' : undefined)
    if (value === undefined) return { refusal: describeMissing(input) }
    inputs[input.name] = value
  }
  const refusal = refusalOfInputs(state, inputs)
  if (refusal) return { refusal }
  if (caution && !reason?.trim()) return { refusal: `${caution} See that it has the same target.`, needsReason: true }
  const kept = keptValues(journal, changed.plan, state.inputs).filter(({ name }) => !Object.hasOwn(inputs, name))
  return { events, inputs, state, caution, offers: offersOf(state, kept, renamed) }
}

function offersOf(state: RunState, kept: KeptValue[], renamed: Renamed): Offer[] {
  const { inputs, lock = '' } = state.created.plan
  const order = stepRunsOf(state)
  const offers = kept.map((value) => {
    const user = firstUser(state, variableOf(inputs.find(({ name }) => name === value.name) as Input))
    const from = user && { before: keyAfter(reversed(renamed), user.key), after: user.key }
    const offer = { ...value, from, isFixed: namesIn(lock).includes(value.name) }
    return { offer, place: user ? order.indexOf(user) : order.length }
  })
  return offers.sort((one, other) => one.place - other.place).map(({ offer }) => offer)
}

/** Why the run cannot take this text, wherever it goes back to. `state` is the fold of `journal`. */
export function whatWouldBeLost(journal: RunEvent[], state: RunState, plan: Plan): string | undefined {
  const { lock, cwd } = state.created.plan
  const renamed = renamedSteps(state.created.plan, plan)
  if (plan.lock !== lock && !state.isPasted)
    return 'The lock cannot change during a run. Put "lock" back as it was, or start a new run.'
  if (plan.cwd !== cwd)
    return '"cwd" says where a run starts, and this one has. Put it back as it was, or start a new run.'
  const steps = stepsByOldId(state, plan)
  if (state.created.only && haveMoved(stepsOf(state.created.plan.body), stepsOf(plan.body)))
    return 'This run has --only, which names steps by their places, and blocks have been added, removed or moved. Start a new run.'
  for (const {
    stepRun: { step, key },
  } of state.unpaid) {
    if (!steps.has(step.owes ?? '') || steps.get(step.id)?.owes !== step.owes)
      return `Step "${key}" has acted, so this run owes step "${step.owes}". The new text has to keep both, and the owes= between them.`
  }
  const weakened = weakenedInRun(journal, plan, renamed) ?? refusalOfReloadAtNever(state, plan)
  if (weakened) return weakened
  const undoable = openRollbacks(state).find(({ act }) => !steps.get(act.stepRun.step.id)?.rollback)
  if (undoable) return `Step "${undoable.act.stepRun.key}" has acted, so the new text has to keep it with a <Rollback>.`
  for (const { act } of openRollbacks(state)) {
    const word = droppedTarget(state, act, steps.get(act.stepRun.step.id))
    if (word !== undefined)
      return `Step "${act.stepRun.key}" has acted with "${word}", which its new <Rollback> would not undo. Keep "${word}" there, or roll back before you change it.`
  }
  const final = state.acts.find(
    ({ stepRun: { step } }) => step.irreversible && steps.has(step.id) && !steps.get(step.id)?.irreversible,
  )
  return final && `Step "${final.stepRun.key}" has acted, so the new text has to keep it irreversible.`
}

function haveMoved(before: Step[], after: Step[]): boolean {
  const isOthers = (step: Step, at: number): boolean =>
    !runsTheSame(step.parts[0], before[at]?.parts[0]) &&
    before.some(({ parts }) => runsTheSame(step.parts[0], parts[0]))
  return before.length !== after.length || after.some(isOthers)
}
