// What happens next at a current step. Pure: the runner only carries it out.
import { chainOf, describeCondition, evaluate, namesInCondition } from '../../plan/condition.ts'
import { itemsOf, requireDistinct } from '../../plan/items.ts'
import { checkWidth } from '../../plan/limits.ts'
import { namesInCell, namesUsedBy } from '../../plan/names.ts'
import { isAction, variableOf, type Cell } from '../../plan/plan.ts'
import { fill, ValueError, type Lookup } from '../../plan/template.ts'
import { debtOf, describeDebt } from '../actions/debts.ts'
import { changedSince } from '../progress/confirmations.ts'
import { hasLostSecret, lostInputs, lostSecret, type SecretMemory } from '../progress/lost-secrets.ts'
import { baselineOf, isDone } from '../progress/parts.ts'
import { groupToEnter } from '../progress/status.ts'
import type { EventBody, Question } from '../state/events.ts'
import { valuesOf } from '../state/lookup.ts'
import type { Group, RunState, Slot } from '../state/state.ts'
import { bindInputs } from './bindings.ts'

export type Move =
  /** Follows from the values alone, and touches nothing outside the journal. */
  | { kind: 'record'; event: EventBody }
  | { kind: 'ask'; question: Question }
  | { kind: 'start' }
  | { kind: 'cell'; part: number; cell: Cell }

/** What the journal does not have: secrets, and the starting environment. */
export interface Knowledge extends SecretMemory {
  lookup(node: Slot | Group): Lookup
  isSecret(text: string): boolean
  /** Whether only the reader's shell has this value, so that `lookup` cannot give it. */
  isOutOfSight?(node: Slot | Group, name: string): boolean
}

export function nextMove(state: RunState, slot: Slot, knowledge: Knowledge): Move {
  const { debt } = slot.scope
  if (debt && !debt.isAgreed)
    return { kind: 'ask', question: { kind: 'debt', text: describeDebt(debtOf(state, debt.act)) } }
  const names = lostInputs(state, knowledge)
  if (names.length) return { kind: 'ask', question: { kind: 'input', names } }
  try {
    const group = groupToEnter(slot)
    if (group) return entering(state, group, knowledge)
    return slot.values ? within(state, slot, knowledge) : starting(state, slot, knowledge)
  } catch (error) {
    if (!(error instanceof ValueError)) throw error
    return record({ type: 'step-failed', slot: slot.key, message: error.message })
  }
}

function entering(state: RunState, group: Group, knowledge: Knowledge): Move {
  const { node, key } = group
  const lookup = knowledge.lookup(group)
  const skip = (reason: string): Move => record({ type: 'group-skipped', group: key, reason })
  const held = heldBack(state, group, knowledge, skip)
  if (held) return held
  if (node.kind === 'include') {
    const { variables } = valuesOf(state, group)
    const isSet = (name: string): boolean =>
      variables.has(name) ? variables.get(name) !== null : knowledge.hasInput(name)
    return record({
      type: 'include-entered',
      group: key,
      bindings: bindInputs(
        node,
        lookup,
        isSet,
        (text) => knowledge.isSecret(text),
        (name) => knowledge.isOutOfSight?.(group, name) ?? false,
      ),
    })
  }
  const { of, allowEmpty } = node
  const list = lookup(of)
  if (list === undefined) throw new ValueError(`The loop goes over ${of}, which is not set.`)
  if (knowledge.isSecret(list))
    throw new ValueError(`The loop goes over ${of}, which holds a secret. Items are shown and stored.`)
  const items = itemsOf(of, list)
  requireDistinct(node, items)
  const width = node.parallel === undefined ? undefined : fill(node.parallel, lookup)
  const problem = width === undefined ? undefined : checkWidth(width)
  if (problem) throw new ValueError(problem)
  if (items.length)
    return record({ type: 'group-entered', group: key, items, width: width ? Number(width) : undefined })
  if (allowEmpty) return skip(`The list ${of} is empty.`)
  throw new ValueError(`The loop goes over ${of}, which is empty. An empty list proves nothing.`)
}

function starting(state: RunState, slot: Slot, knowledge: Knowledge): Move {
  const { step, key } = slot
  const lookup = knowledge.lookup(slot)
  const skip = (reason: string): Move => record({ type: 'step-skipped', slot: key, reason })
  const held = heldBack(state, slot, knowledge, skip)
  if (held) return held
  // The title tells the operator what is being acted on, so it may not have a hole in it.
  fill(step.title, lookup)
  return { kind: 'start' }
}

function within(state: RunState, slot: Slot, knowledge: Knowledge): Move {
  const { parts, confirm } = slot.step
  const next = slot.parts.findIndex((part) => !isDone(part) && part.status !== 'stale')
  const stale = slot.parts.findIndex(({ status }) => status === 'stale')

  if (confirm !== undefined && next === parts.findIndex(isAction)) {
    const text = fill(confirm, knowledge.lookup(slot), 'refuse')
    if (knowledge.isSecret(text)) throw new ValueError('The text to type holds a secret, and would be shown.')
    if (slot.typed?.text !== text) return { kind: 'ask', question: { kind: 'type', text } }
  }
  const index = stale >= 0 && stale < next && parts[next]?.kind === 'cell' ? stale : next
  const part = parts[index]
  if (!part) throw new Error(`step ${slot.key} is not settled, yet has nothing left to do`)
  if (part.kind === 'confirmation') return { kind: 'ask', question: { kind: 'attest', part: index, text: part.text } }
  if (part.flaw) throw new ValueError(`${part.flaw} None of the cell ran.`)
  const kept = baselineOf(state, slot, index)
  if (kept && !hasLostSecret(kept.result?.changes ?? {}, knowledge))
    return record({ type: 'cell-kept', slot: slot.key, part: index, baseline: kept.id })
  const question = isAction(part) && outdatedConfirmation(state, slot, index)
  if (question) return { kind: 'ask', question }
  requireSecrets(state, slot, new Set(namesInCell(part)), knowledge)
  return { kind: 'cell', part: index, cell: part }
}

/** The first confirmation before this action that was given for other values than the action would now use. */
function outdatedConfirmation(state: RunState, slot: Slot, action: number): Question | undefined {
  const { parts } = slot.step
  for (const [index, part] of parts.slice(0, action).entries()) {
    const changed = part.kind === 'confirmation' && changedSince(state, slot, index, slot.parts[index]?.confirmed)
    if (changed) return { kind: 'attest', part: index, text: part.text, changed }
  }
  const changed = changedSince(state, slot, parts.findIndex(isAction), slot.typed)
  return changed && slot.typed && { kind: 'type', text: slot.typed.text, changed }
}

function requireSecrets(state: RunState, slot: Slot | Group, used: ReadonlySet<string>, knowledge: Knowledge): void {
  const problem = lostSecret(state, valuesOf(state, slot), used, knowledge)
  if (problem) throw new ValueError(problem)
}

/** Asks for what the condition needs, applies it, and only then asks for the rest. */
function heldBack(
  state: RunState,
  at: Slot | Group,
  knowledge: Knowledge,
  skip: (reason: string) => Move,
): Move | undefined {
  const node = at.kind === 'slot' ? at.step : at.node
  const { variables } = valuesOf(state, at)
  const askFor = (used: ReadonlySet<string>): Move | undefined => {
    const names = state.created.plan.inputs
      .filter((input) => used.has(variableOf(input)) && !variables.get(variableOf(input)))
      .flatMap(({ name }) => (knowledge.hasInput(name) ? [] : name))
    return names.length ? { kind: 'ask', question: { kind: 'input', names } } : undefined
  }
  for (const when of chainOf(node.when)) {
    const asked = askFor(new Set(namesInCondition(when)))
    if (asked) return asked
    if (!evaluate(when, knowledge.lookup(at))) return skip(`Runs only when ${describeCondition(when)}.`)
  }
  const used = namesUsedBy(node)
  requireSecrets(state, at, used, knowledge)
  return askFor(used)
}

function record(event: EventBody): Move {
  return { kind: 'record', event }
}
