// Turns a permitted request into the events that go on record.
import { doubtOf } from '../../plan/plain.ts'
import type { Contexts } from '../../plan/plan.ts'
import type { Undoing } from '../progress/undoing.ts'
import type { Remade, Request } from '../protocol/messages.ts'
import type { Actor, EventBody, EventOf } from '../state/events.ts'
import type { RunState } from '../state/state.ts'
import type { ContingencyRequest, DueCell } from './drive.ts'
import { itemsToDrop } from './dropping.ts'
import { subjectsOf } from './permit.ts'

/** Keeps secrets out of the journal. */
export interface Redaction {
  /** Keeps the secret inputs in memory, and returns what may be recorded. */
  takeInputs(inputs: Record<string, string>): Pick<EventOf<'inputs-given'>, 'inputs' | 'digests'>
  /** Keeps the values of an accepted shell in memory, and returns what may be recorded. */
  takeShell?(
    values: Record<string, string | null>,
    isForRollback: boolean,
  ): Pick<EventOf<'shell-taken'>, 'shell' | 'contexts'>
  mask(text: string): string
}

export function eventsOf(
  state: RunState,
  request: Exclude<
    Request,
    { type: 'stop' | 'signal' | 'symptom' | 'rollback' | 'roll-back-all' | 'reload' | 'approve' | 'hand-off' }
  >,
  by: Actor,
  redaction: Redaction,
): EventBody[] {
  const given = (inputs?: Record<string, string>): EventBody[] =>
    inputEvents({ inputs, remade: request.remade }, by, redaction)
  if (request.type === 'inputs') return given(request.inputs)
  if (request.type === 'accept-shell') {
    const { values, isForRollback } = request
    const taken = redaction.takeShell?.(values ?? {}, isForRollback ?? false) ?? { shell: {} }
    return [
      {
        type: 'shell-taken',
        ...taken,
        reason: reasonOf(request.reason, redaction),
        isForRollback: isForRollback || undefined,
        by,
      },
      ...given(request.inputs),
    ]
  }
  if (request.type === 'abort') return [{ type: 'aborted', reason: reasonOf(request.reason, redaction), by }]
  if (request.type === 'note') return [{ type: 'noted', text: redaction.mask(request.text.trim()), by }]
  if (request.type === 'check-lock') return []
  if (request.type === 'replace-folder') return [{ type: 'folder-replaced', from: request.from, to: request.to, by }]
  if (request.type === 'lock')
    return [{ type: 'lock-decided', way: request.way, reason: redaction.mask(request.reason.trim()), by }]
  const { key: stepKey } = request
  const keys = subjectsOf(state, request).map(({ key }) => key)
  const chooser: Actor = 'byFlag' in request && request.byFlag ? { ...by, via: 'flag' } : by
  switch (request.type) {
    case 'run':
      return []
    case 'attest':
      return [{ type: 'attested', slot: stepKey, part: request.part, anyValue: request.anyValue, by }]
    case 'type':
      return [{ type: 'typed', slot: stepKey, text: request.text, anyValue: request.anyValue, by }]
    case 'skip': {
      const [doubt] = subjectsOf(state, request).map(({ step }) => doubtOf(step))
      const reason = `Skipped ${request.byFlag ? 'as doubtful' : `by ${by.user}`}.${doubt ? ` ${doubt}` : ''}`
      return [{ type: 'step-skipped', slot: stepKey, reason, by: chooser }]
    }
    case 'drop': {
      const reason = redaction.mask(request.reason.trim())
      const drops = subjectsOf(state, request).map((stepRun) => ({
        slot: stepRun.key,
        items: itemsToDrop(stepRun, request.loop) ?? [],
      }))
      // Several steps of an inner batch may belong to the one item that is dropped.
      return [...new Map(drops.map((drop) => [JSON.stringify(drop.items), drop])).values()].map((drop) => ({
        type: 'dropped',
        ...drop,
        reason,
        by,
      }))
    }
    case 'case':
      return [
        { type: 'case-taken', slot: stepKey, id: request.id, reason: reasonOf(request.reason, redaction), by: chooser },
      ]
    case 'choose':
      return [{ type: 'step-chosen', slot: stepKey, onHost: request.onHost, by: chooser }]
    case 'rerun':
      return keys.map((key) => ({ type: 'rerun', slot: key, by }))
    case 'recheck':
      return keys.map((key) => ({ type: 'rechecked', slot: key, by }))
    case 'override':
      return keys.map((key) => ({ type: 'overridden', slot: key, reason: redaction.mask(request.reason.trim()), by }))
    case 'from': {
      const reason = reasonOf(request.pastIrreversible, redaction)
      return [{ type: 'reopened', slot: stepKey, reason, by }, ...given(request.inputs)]
    }
  }
}

/** The event, if any, for the values that are given and those that the inputs' commands have made of them. */
export function inputEvents(
  { inputs = {}, remade = {} }: { inputs?: Record<string, string>; remade?: Remade },
  by: Actor,
  redaction: Pick<Redaction, 'takeInputs'>,
): EventBody[] {
  const all = { ...remade.inputs, ...inputs }
  const fetched = Object.keys(remade.inputs ?? {})
  const options = Object.keys(remade.options ?? {}).length ? remade.options : undefined
  if (!Object.keys(all).length && !options) return []
  return [
    {
      type: 'inputs-given',
      ...redaction.takeInputs(all),
      fetched: fetched.length ? fetched : undefined,
      options,
      by,
    },
  ]
}

export function rollbackRequest({ seen }: RunState, { act }: Undoing): Extract<Request, { type: 'rollback' }> {
  return { type: 'rollback', key: act.stepRun.key, act: act.id, seen }
}

export function reasonOf(text: string | undefined, redaction: Pick<Redaction, 'mask'>): string | undefined {
  return redaction.mask(text?.trim() ?? '') || undefined
}

/** The event that goes on record before a cell reaches its shell. */
export function startEventOf(
  { attempts }: RunState,
  { stepRun, part }: DueCell,
  host: string | undefined,
  request?: ContingencyRequest,
  place: { contexts?: Contexts; realCwd?: string } = {},
): EventBody & { attempt: number; lane: string } {
  const start = { attempt: attempts.length + 1, part, host }
  if (!request) return { type: 'cell-started', slot: stepRun.key, lane: stepRun.scope.lane, ...start, ...place }
  const { contingency, by, reason, items } = request
  return {
    type: 'aside-started',
    beside: stepRun.key,
    trouble: contingency.kind === 'trouble' ? contingency.id : undefined,
    guard: contingency.kind === 'guard' ? contingency.id : undefined,
    items,
    act: contingency.kind === 'rollback' ? stepRun.act?.id : undefined,
    reason: part === 0 ? reason : undefined,
    // A symptom may run while its step is busy, so it needs a lane of its own.
    lane: contingency.kind === 'guard' ? stepRun.scope.lane : 'aside',
    by,
    ...start,
  }
}
