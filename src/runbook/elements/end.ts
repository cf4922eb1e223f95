import type { Step } from '../../plan/plan.ts'
import type { Element } from '../syntax/tree.ts'
import { readAttributes } from './attributes.ts'
import { textInside } from './parts.ts'
import type { Scope } from './scope.ts'
import { claimId, STEP_ID } from './step.ts'
import { readWhen } from './when.ts'

export function readEnd(element: Element, scope: Scope): void {
  const { source, prose, ids } = scope
  const attributes = readAttributes(source, element, ['outcome', 'unresolved', 'id', 'when'])
  const [outcome = '', when] = [attributes.get('outcome')?.value, attributes.get('when')]
  const isUnresolved = attributes.has('unresolved') || undefined
  const place = source.place(element)
  let id = `end-${outcome}`
  for (let count = 2; ids.has(id); count++) id = `end-${outcome}-${count}`
  prose.skip(element)
  const step: Step = {
    kind: 'step',
    id: attributes.get('id')?.value ?? id,
    title: `End: ${outcome}`,
    when: when && readWhen(source, when.place, when.value, scope.inputs),
    parts: [{ kind: 'ending', outcome, isUnresolved, text: textInside(element).trim(), place }],
    prose: [prose.take(), ''],
    place,
  }
  element.data = { ...element.data, stepgate: step }
  if (STEP_ID.test(outcome)) claimId(scope, step)
  else {
    const reason = `Expected an outcome of letters, digits, "-", "_" and ".", but found "${outcome}".`
    source.error(element, 'attribute', reason, 'Name it, as in outcome="false-alarm".')
  }
  scope.body.push(step)
  scope.readChildren(element, { ...scope, open: undefined, barsSteps: '<End>', barsParts: '<End>', isInBranch: true })
}
