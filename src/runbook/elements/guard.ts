// Reads <Guard>: checks that are tried before each action below them.
import { slug } from 'github-slugger'
import { type Guard, isAction, type PlanNode, stepsOf } from '../../plan/plan.ts'
import type { Element } from '../syntax/tree.ts'
import { readAttributes } from './attributes.ts'
import { readCells } from './contingency.ts'
import type { Scope } from './scope.ts'
import { claimId } from './step.ts'

/** A guard, and the place in its body of the step, loop or include that is still to be read below it. */
export interface PlacedGuard {
  guard: Guard
  body: PlanNode[]
  index: number
}

export function readGuard(element: Element, scope: Scope): void {
  const { source, body } = scope
  const attributes = readAttributes(source, element, ['id', 'title'])
  const [id, title] = [attributes.get('id')?.value, attributes.get('title')?.value]
  const guard: Guard = {
    kind: 'guard',
    id: id ?? slug(title?.trim() ?? '').replace(/^-+/, ''),
    title: title ?? id ?? '',
    parts: [],
    prose: [],
    place: source.place(element),
  }
  claimId(scope, guard)
  // A guard that stands inside something else has been reported already.
  readCells(element, guard, { ...scope, open: undefined, barsParts: undefined })
  if (!guard.parts.length)
    source.error(
      element,
      'empty-step',
      'Expected a check in this <Guard>, but found none.',
      'Add an "sh verify" fence.',
    )
  for (const { place, verify, evidence } of guard.parts) {
    if (verify && !evidence) continue
    const reason = 'A guard is tried again and again and has to pass, so each of its cells must be a check.'
    source.error(
      place,
      'fence-option',
      reason,
      'Mark it "verify" if it changes nothing. Otherwise move it to a <Step>.',
    )
  }
  scope.guards.push({ guard, body, index: body.length })
}

/** Call this once the whole file has been read. Each guard is kept with the node that stands directly below it. */
export function attachGuards({ source, guards }: Scope): void {
  for (const { guard, body, index } of guards) {
    const node = body[index]
    if (node) node.guards = [...(node.guards ?? []), guard]
    if (stepsOf(body.slice(index)).some(({ parts }) => parts.some(isAction))) continue
    const reason = 'A guard is tried before each action below it in its runbook, loop or case, but there is none.'
    source.error(guard.place, 'needs-action', reason, 'Move it above the steps that it is to guard.')
  }
}
