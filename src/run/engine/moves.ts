// Decides what happens next at a current step. This file has no side effects: the runner carries the move out.
import { decisionOf, isByPerson } from '../../plan/branches.ts'
import { IF_NO_SECRET } from '../../secrets/names.ts'
import { type CelJudge, chainOf, type Circumstances, describeCondition, evaluate } from '../../plan/condition.ts'
import { mayBePath, startsAtHome, templateWithHome } from '../../plan/home.ts'
import { checkInput } from '../../plan/inputs.ts'
import { itemsOf } from '../../plan/items.ts'
import { requireDistinct, sizesOf, toleranceOf, widenedFor } from '../../plan/batches.ts'
import { namesInCell, namesUsedBy, namesUsedOnceEntered } from '../../plan/names.ts'
import { onChosenHost, cautionOf } from '../../plan/plain.ts'
import {
  cellsOf,
  type Condition,
  type Confirmation,
  type Decision,
  isAction,
  variableOf,
  type Cell,
  type Include,
  type Template,
} from '../../plan/plan.ts'
import { lackOfSigners } from '../../plan/signers.ts'
import { literal, substitute, fill, namesIn, ValueError, type Lookup } from '../../plan/template.ts'
import { debtOf, describeDebt } from '../actions/debts.ts'
import { isCaseTaken, whyLeftOut } from '../progress/branches.ts'
import { changedSince } from '../progress/confirmations.ts'
import { dueGuard, type GuardInForce, guardsAt } from '../progress/guards.ts'
import { hasLostSecret, lostInputs, lostSecret, type KnownSecrets } from '../progress/lost-secrets.ts'
import { baselineOf, isDone } from '../progress/parts.ts'
import { groupToEnter } from '../progress/status.ts'
import { unsetVariables } from '../progress/unset-variables.ts'
import type { Changed, Bindings, EventBody, Question } from '../state/events.ts'
import { textAt, valuesOf } from '../state/lookup.ts'
import type { Group, RunState, StepRun } from '../state/state.ts'
import { describeUndone, dropFor, itemOf, itemsOfPass, undoneActBefore } from '../state/drops.ts'
import { planNodeOf } from '../state/tree.ts'
import { refusalToLeaveOut } from './no-override.ts'
import { itemsToRetry } from './retrying.ts'
import { findCase, type Found } from './deciding.ts'

export type Move =
  /** An event that follows from the values alone, and touches nothing outside the journal. */
  | { kind: 'record'; event: EventBody }
  | { kind: 'ask'; question: Question }
  | { kind: 'start' }
  | { kind: 'decide'; decision: Decision; found: Found }
  /** With `guard`, the cell is that guard's, and `part` counts its cells. */
  | { kind: 'cell'; part: number; cell: Cell; guard?: GuardInForce }

/** Supplies the values that the journal does not have: secrets, and the starting environment. */
export interface ValueSource extends KnownSecrets {
  lookup(node: StepRun | Group): Lookup
  /** With `name`, the text is about to become that variable's value, which may make it a secret. */
  isSecret(text: string, name?: string): boolean
  judgeCel?: CelJudge
  /** Whether only the reader's shell has this value, so that `lookup` cannot give it. */
  isOutOfSight?(node: StepRun | Group, name: string): boolean
}

export function nextMove(state: RunState, stepRun: StepRun, valueSource: ValueSource): Move {
  const move = moveByValues(state, stepRun, valueSource)
  const message = move.kind === 'record' && refusalToLeaveOut(state, move.event)
  return message ? record({ type: 'step-failed', slot: stepRun.key, message }) : move
}

function moveByValues(state: RunState, stepRun: StepRun, valueSource: ValueSource): Move {
  const { debt } = stepRun.scope
  if (debt && !debt.isAgreed)
    return { kind: 'ask', question: { kind: 'debt', text: describeDebt(debtOf(state, debt.act)) } }
  const leftOut = stepRun.values ? undefined : whyLeftOut(state, groupToEnter(stepRun) ?? stepRun)
  if (leftOut) {
    const group = groupToEnter(stepRun)?.key
    return record({
      ...(group ? { type: 'group-skipped', group } : { type: 'step-skipped', slot: stepRun.key }),
      reason: leftOut,
      isNotTaken: true,
    })
  }
  const names = lostInputs(state, valueSource)
  if (names.length) return { kind: 'ask', question: { kind: 'input', names } }
  try {
    const undone = undoneActBefore(state, stepRun)
    if (undone) throw new ValueError(describeUndone(undone))
    const group = groupToEnter(stepRun)
    if (group) return moveIntoGroup(state, group, valueSource)
    return stepRun.values ? moveWithinStep(state, stepRun, valueSource) : moveIntoStep(state, stepRun, valueSource)
  } catch (error) {
    if (!(error instanceof ValueError)) throw error
    return record({ type: 'step-failed', slot: stepRun.key, message: error.message })
  }
}

function moveIntoGroup(state: RunState, group: Group, valueSource: ValueSource): Move {
  const { node, key } = group
  const lookup = valueSource.lookup(group)
  const skip = (reason: string): Move => record({ type: 'group-skipped', group: key, reason })
  const earlier = askOrSkip(state, group, valueSource, skip)
  if (earlier) return earlier
  if (node.kind === 'include')
    return record({ type: 'include-entered', group: key, bindings: bindInputs(state, group, node, valueSource) })
  const { of, allowEmpty } = node
  const list = lookup(of)
  if (list === undefined) throw new ValueError(`The loop goes over ${of}, which is not set.`)
  if (valueSource.isSecret(list))
    throw new ValueError(`The loop goes over ${of}, which holds a secret. Items are shown and stored. ${IF_NO_SECRET}`)
  const all = itemsOf(of, list)
  const items = itemsToRetry(state, group, node, all) ?? all
  const around = itemsOfPass(group.scope)
  const isDropped = (value: string): boolean => dropFor(state, [...around, itemOf(group, node, value)]) !== undefined
  const sizes = widenedFor(sizesOf(fill(node.parallel ?? '1', lookup), items.length), items, isDropped)
  const tolerance = node.tolerate === undefined ? undefined : toleranceOf(fill(node.tolerate, lookup), items.length)
  requireDistinct(node, items, sizes)
  const [first, width] = [sizes.length > 1 ? sizes.slice(0, -1) : undefined, node.parallel ? sizes.at(-1) : undefined]
  if (items.length) return record({ type: 'group-entered', group: key, items, first, width, tolerance })
  if (all.length) return skip(`Run ${state.created.retry?.run} dropped no item of ${of}.`)
  if (allowEmpty) return skip(`The list ${of} is empty.`)
  throw new ValueError(`The loop goes over ${of}, which is empty. An empty list proves nothing.`)
}

function moveIntoStep(state: RunState, stepRun: StepRun, valueSource: ValueSource): Move {
  const { step, key } = stepRun
  const lookup = valueSource.lookup(stepRun)
  const skip = (reason: string): Move => record({ type: 'step-skipped', slot: key, reason })
  if (state.created.only?.includes(step.id) === false) return skip('It is not among the steps that --only names.')
  const earlier = askOrSkip(state, stepRun, valueSource, skip)
  if (earlier) return earlier
  // The title tells the operator what is being acted on, so this throws if a value in it is missing.
  fill(step.title, lookup)
  const decision = decisionOf(step)
  return decision && isByPerson(decision) ? { kind: 'ask', question: { kind: 'case' } } : { kind: 'start' }
}

function moveWithinStep(state: RunState, stepRun: StepRun, valueSource: ValueSource): Move {
  // Such an action looks due, and must not run again.
  if (stepRun.parts.some(({ isToBeJudged }) => isToBeJudged))
    throw new ValueError('The output of an action has yet to be judged under its edited expect block.')
  const { parts, confirm } = stepRun.step
  const next = stepRun.parts.findIndex((part) => !isDone(part) && part.status !== 'stale')
  const stale = stepRun.parts.findIndex(({ status }) => status === 'stale')

  if (confirm !== undefined && next === parts.findIndex(isAction)) {
    const text = fill(confirm, valueSource.lookup(stepRun), 'refuse')
    if (valueSource.isSecret(text))
      throw new ValueError(`The text to type holds a secret, and would be shown. ${IF_NO_SECRET}`)
    if (stepRun.typed?.text !== text) return { kind: 'ask', question: { kind: 'type', text } }
  }
  const index = stale >= 0 && stale < next && parts[next]?.kind === 'cell' ? stale : next
  const part = parts[index]
  if (!part) throw new Error(`step ${stepRun.key} is not settled, yet has nothing left to do`)
  if (part.kind === 'ending') return record({ type: 'ended', slot: stepRun.key })
  if (part.kind === 'decision') return moveAtDecision(state, stepRun, part, valueSource)
  if (part.kind === 'confirmation') {
    if (!part.approval || !state.created.rehearsal)
      return { kind: 'ask', question: questionFor(state, stepRun, part, index) }
    const by = { ...state.created.by, via: 'flag' as const }
    return record({ type: 'attested', slot: stepRun.key, part: index, anyValue: true, by })
  }
  if (part.flaw) throw new ValueError(`${part.flaw} None of the cell ran.`)
  const kept = baselineOf(state, stepRun, index)
  if (kept && !hasLostSecret(kept.result?.changes ?? {}, valueSource))
    return record({ type: 'cell-kept', slot: stepRun.key, part: index, baseline: kept.id })
  const question = isAction(part) && outdatedConfirmation(state, stepRun, index)
  if (question) return { kind: 'ask', question }
  requireSecrets(state, stepRun, new Set(namesInCell(part)), valueSource)
  const guard = isAction(part) ? dueGuard(state, stepRun) : undefined
  const check = guard?.guard.parts[guard.part]
  if (guard && check) {
    requireSecrets(state, guard.beside, new Set(namesInCell(check)), valueSource)
    return { kind: 'cell', part: guard.part, cell: check, guard }
  }
  return { kind: 'cell', part: index, cell: onChosenHost(part, stepRun.choice?.onHost) }
}

function moveAtDecision(state: RunState, stepRun: StepRun, decision: Decision, valueSource: ValueSource): Move {
  if (isByPerson(decision)) return { kind: 'ask', question: { kind: 'case' } }
  const lookup = valueSource.lookup(stepRun)
  const holds = (condition: Condition): boolean =>
    evaluate(condition, lookup, circumstances(state, valueSource)) === true
  const valueOf = (name: string): string | undefined =>
    valueSource.isSecret(lookup(name) ?? '') ? undefined : lookup(name)
  return { kind: 'decide', decision, found: findCase(decision, holds, valueOf) }
}

function circumstances({ created }: RunState, source: ValueSource): Circumstances {
  return { isSecret: (text) => source.isSecret(text), judgeCel: source.judgeCel, now: created.rehearsal?.now }
}

/** @throws ValueError */
function questionFor(
  state: RunState,
  stepRun: StepRun,
  { text, approval }: Confirmation,
  part: number,
  changed?: Changed,
): Question {
  const needsSignatures = approval && !state.isPasted
  const lack = needsSignatures && lackOfSigners(approval)
  if (lack) throw new ValueError(`${lack} Add the keys, and reload.`)
  return { kind: needsSignatures ? 'approve' : 'attest', part, text: textAt(state, stepRun, text), changed }
}

/** The first confirmation before this action that was given for other values than the action would now use. */
function outdatedConfirmation(state: RunState, stepRun: StepRun, action: number): Question | undefined {
  const { parts } = stepRun.step
  for (const [index, part] of parts.slice(0, action).entries()) {
    const changed = part.kind === 'confirmation' && changedSince(state, stepRun, index, stepRun.parts[index]?.confirmed)
    if (changed) return questionFor(state, stepRun, part, index, changed)
  }
  const changed = changedSince(state, stepRun, parts.findIndex(isAction), stepRun.typed)
  return changed && stepRun.typed && { kind: 'type', text: stepRun.typed.text, changed }
}

function requireSecrets(state: RunState, at: StepRun | Group, used: ReadonlySet<string>, source: ValueSource): void {
  const problem = lostSecret(state, valuesOf(state, at), used, source)
  if (problem) throw new ValueError(problem)
}

/** Asks for the inputs that `when` needs, skips if it is false, and only then asks about the step itself. */
function askOrSkip(
  state: RunState,
  at: StepRun | Group,
  valueSource: ValueSource,
  skip: (reason: string) => Move,
): Move | undefined {
  const node = planNodeOf(at)
  const { variables } = valuesOf(state, at)
  const late = state.created.plan.inputs.filter(
    (input) => !variables.get(variableOf(input)) && !valueSource.hasInput(input.name),
  )
  const askFor = (used: string[], unset: string[] = []): Move | undefined => {
    const names = state.created.plan.inputs
      .filter((input) =>
        input.inPage ? unset.includes(input.name) : late.includes(input) && used.includes(variableOf(input)),
      )
      .flatMap(({ name }) => (valueSource.hasInput(name) ? [] : name))
    return names.length ? { kind: 'ask', question: { kind: 'input', names } } : undefined
  }
  // A person has agreed to a repayment, and to skip it would end the run in debt.
  for (const when of at.scope.debt ? [] : chainOf(node.when)) {
    if (when.test === 'case') {
      if (isCaseTaken(state, at, when)) continue
      throw new ValueError(`Nothing has decided "${when.choose}", in one of whose cases this stands. Go back to it.`)
    }
    const answer = evaluate(when, valueSource.lookup(at), {
      ...circumstances(state, valueSource),
      unasked: late.map(variableOf),
    })
    if (Array.isArray(answer)) return askFor(answer)
    if (!answer) return skip(`Runs only when ${describeCondition(when)}.`)
  }
  const cell = at.kind === 'step-run' && !at.choice ? cautionOf(at.step) : undefined
  if (cell?.doubt ?? cell?.promptHost) return { kind: 'ask', question: { kind: 'choice' } }
  requireSecrets(state, at, namesUsedBy(node), valueSource)
  const unset = unsetVariables(state, cellsOf({ body: node.kind === 'step' ? [node] : [] }))
  requireInEnvironment(state, unset, valueSource.lookup(at))
  const guards = at.kind === 'step-run' && at.step.parts.some(isAction) ? guardsAt(state, at) : []
  return askFor(
    [...namesUsedOnceEntered(node), ...guards.flatMap(({ guard }) => guard.parts.flatMap(namesInCell))],
    unset,
  )
}

/** A variable that is no input, such as USER or a secret that a step was to make, can come only from the environment. */
function requireInEnvironment({ created, isPasted }: RunState, unset: string[], lookup: Lookup): void {
  const isInput = (name: string): boolean => created.plan.inputs.some((input) => input.name === name)
  const missing = isPasted ? undefined : unset.find((name) => !isInput(name) && !lookup(name))
  if (missing)
    throw new ValueError(
      `Nothing has set ${missing}, so none of the cell ran. Go back to the step that should set it, or export it and resume.`,
    )
}

function record(event: EventBody): Move {
  return { kind: 'record', event }
}

/**
 * The values of an included runbook's inputs: its attribute, else the run's value of that name, else its default.
 * Its `env` follows them.
 * Only the run's own values count as set, because a stray variable in the environment must not win over a default.
 * @throws ValueError
 */
function bindInputs(state: RunState, group: Group, include: Include, valueSource: ValueSource): Bindings {
  const lookup = valueSource.lookup(group)
  const { variables } = valuesOf(state, group)
  const isSet = (name: string): boolean =>
    variables.has(name) ? variables.get(name) !== null : valueSource.hasInput(name)
  const isOutOfSight = (name: string): boolean => valueSource.isOutOfSight?.(group, name) ?? false
  const entries = include.inputs.map((input) => {
    const { name } = input
    const template = include.bindings[name] ?? (isSet(name) ? `\${${name}}` : undefined)
    const expanded = (written: Template): Template => (mayBePath(input) ? templateWithHome(written) : written)
    if (template !== undefined && namesIn(template).some(isOutOfSight))
      return [name, { template: expanded(template) }] as const
    const value = template === undefined ? (input.default ?? (input.optional ? '' : undefined)) : fill(template, lookup)
    if (value === undefined) throw new ValueError(`${include.src} needs the input ${name}, which is not set.`)
    const isHidden = valueSource.isSecret(value, name) || input.secret
    const problem = checkInput({ ...input, secret: isHidden }, value)
    if (problem) throw new ValueError(`For ${include.src}: ${problem}`)
    if (isHidden && template !== undefined) return [name, { template: expanded(template) }] as const
    if (!mayBePath(input) || !startsAtHome(value)) return [name, value] as const
    const atHome = expanded(literal(value))
    return [name, state.isPasted ? { template: atHome } : fill(atHome, lookup)] as const
  })
  const bound: Bindings = Object.fromEntries(entries)
  const templateOf = (name: string): string | undefined => {
    const value = Object.hasOwn(bound, name) ? bound[name] : undefined
    return typeof value === 'string' ? literal(value) : value?.template
  }
  const env = Object.entries(include.env ?? {}).map(([name, written]) => {
    const template = substitute(written, templateOf)
    // Only the reader's shell knows its own environment.
    if (state.isPasted && namesIn(template).length) return [name, { template }] as const
    const value = fill(template, lookup)
    return [name, valueSource.isSecret(value, name) ? { template } : value] as const
  })
  return { ...bound, ...Object.fromEntries(env) }
}
