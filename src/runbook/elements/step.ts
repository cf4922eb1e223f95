import { slug } from 'github-slugger'
import { readAttributes } from './attributes.ts'
import { isAction, type Step } from '../../plan/plan.ts'
import type { Scope } from './scope.ts'
import type { Element } from '../syntax/tree.ts'
import { readWhen } from './when.ts'

/** An id is typed on command lines (`--confirm ID=TEXT`); `/` and `:` are kept for includes and loops. */
export const STEP_ID = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*$/u

export function claimId({ source, ids }: Scope, { id, title, place }: Pick<Step, 'id' | 'title' | 'place'>): void {
  const earlier = ids.get(id)
  if (title === '') {
    source.error(place, 'step-id', 'Expected a title on this step, but found none.', 'Add title="…".')
  } else if (!STEP_ID.test(id)) {
    const reason = `Expected an id of letters, digits, "-", "_" and ".", but found "${id}".`
    source.error(place, 'step-id', reason, 'Give the step an id such as id="drain-node".')
  } else if (earlier) {
    const reason = `Expected a new id, but the step on line ${earlier.line} is "${id}" too.`
    source.error(place, 'duplicate-id', reason, 'Give one of them another id="…".')
  } else ids.set(id, place)
}

function checkParts({ source }: Scope, { parts, confirm, place }: Step): void {
  if (parts.length === 0) {
    const remedy = 'Add an sh or zx fence, or a <Confirm> for what only a person can do.'
    source.error(place, 'empty-step', 'Expected a cell or a <Confirm> in this step, but found neither.', remedy)
  } else if (confirm !== undefined && !parts.some(isAction)) {
    const reason = 'confirm= is asked before the first action, but this step has no action.'
    source.error(place, 'idle-confirm', reason, 'Move it to the step that acts, or use a <Confirm>.')
  }
  for (const part of parts) {
    if (part.kind === 'cell' && part.verify && part.exit === 'any' && !part.expectations.length && !part.capture) {
      const remedy = 'Add an expect block, or remove exit=any.'
      source.warn(part.place, 'idle-check', 'This check passes whatever it finds.', remedy)
    }
  }
}

export function readStep(element: Element, scope: Scope): void {
  const { source, prose } = scope
  const attributes = readAttributes(source, element, [
    'id',
    'title',
    'when',
    'confirm',
    'owes',
    'irreversible',
    'override',
  ])
  const override = attributes.get('override')
  if (override && override.value !== 'never')
    source.error(
      override.place,
      'attribute',
      `Expected "never" for override=, but found "${override.value}".`,
      'Write that, or remove it.',
    )
  const [id, title, when] = [attributes.get('id')?.value, attributes.get('title')?.value, attributes.get('when')]
  const step: Step = {
    kind: 'step',
    id: id ?? slug(title?.trim() ?? '').replace(/^-+/, ''),
    title: title ?? id ?? '',
    when: when && readWhen(source, when.place, when.value, scope.inputs),
    confirm: attributes.get('confirm')?.value,
    owes: attributes.get('owes')?.value,
    irreversible: attributes.has('irreversible') || undefined,
    override: override && 'never',
    parts: [],
    prose: [],
    place: source.place(element),
  }
  element.data = { ...element.data, stepgate: step }
  claimId(scope, step)
  scope.body.push(step)
  prose.skipOpeningTag(element)
  scope.readChildren(element, { ...scope, open: { step }, barsSteps: 'another step', barsParts: undefined })
  prose.skipClosingTag(element)
  step.prose.push(prose.take())
  checkParts(scope, step)
}
