import type { Nodes } from 'mdast'
import { OTHERWISE } from '../../plan/branches.ts'
import { type Case, type Condition, type Decision, type PlanNode, type Step, stepsOf } from '../../plan/plan.ts'
import { suggest } from '../../plan/suggest.ts'
import { VARIABLE_NAME } from '../../plan/template.ts'
import { childrenOf, type Element, isElement } from '../syntax/tree.ts'
import { readAttributes } from './attributes.ts'
import { checkMarkup } from './markup.ts'
import type { Scope } from './scope.ts'
import { claimId, STEP_ID } from './step.ts'
import { readWhen } from './when.ts'

export function isCase(node: Nodes): node is Element {
  return isElement(node) && (node.name === 'Case' || node.name === 'Otherwise')
}

export function readChoose(element: Element, scope: Scope): void {
  const { source, prose } = scope
  const attributes = readAttributes(source, element, ['id', 'title', 'on', 'when'])
  const [id, title, on, when] = ['id', 'title', 'on', 'when'].map((name) => attributes.get(name))
  const place = source.place(element)
  const decision: Decision = { kind: 'decision', on: on?.value, cases: [], place }
  const step: Step = {
    kind: 'step',
    id: id?.value ?? '',
    title: title?.value ?? id?.value ?? '',
    when: when && readWhen(source, when.place, when.value, scope.inputs),
    parts: [decision],
    prose: ['', ''],
    place,
  }
  element.data = { ...element.data, stepgate: step }
  if (id) claimId(scope, step)
  else source.error(element, 'step-id', 'Expected an id on <Choose>, but found none.', 'Add one, such as id="cause".')
  if (on && !VARIABLE_NAME.test(on.value)) {
    const reason = `Expected the name of the variable that picks the case, but found "${on.value}".`
    source.error(on.place, 'variable-name', reason, 'Write the name alone, as in on="CAUSE".')
  }
  scope.body.push(step)
  prose.skipOpeningTag(element)
  for (const node of childrenOf(element)) {
    if (!isCase(node)) {
      scope.readChildren({ type: 'root', children: [node] } as Nodes, {
        ...scope,
        barsSteps: '<Choose>, outside its cases',
        isInBranch: true,
      })
      continue
    }
    checkMarkup(source, node)
    prose.skipOpeningTag(node)
    step.prose[0] = [step.prose[0], prose.take()].filter(Boolean).join('\n\n')
    decision.cases.push(readCase(node, step, decision, scope))
  }
  prose.skipClosingTag(element)
  checkCases(step, decision, scope)
}

function readCase(element: Element, choose: Step, { cases }: Decision, scope: Scope): Case {
  const { source, prose } = scope
  const isOtherwise = element.name === 'Otherwise'
  const attributes = readAttributes(source, element, isOtherwise ? ['title'] : ['id', 'title', 'when'])
  const [id, title, when] = ['id', 'title', 'when'].map((name) => attributes.get(name))
  const read: Case = {
    kind: 'case',
    id: isOtherwise ? OTHERWISE : (id?.value ?? ''),
    title: title?.value ?? (isOtherwise ? 'Otherwise' : (id?.value ?? '')),
    when: when && readWhen(source, when.place, when.value, scope.inputs),
    isOtherwise: isOtherwise || undefined,
    place: source.place(element),
  }
  element.data = { ...element.data, stepgate: read }
  const refuse = (reason: string, remedy: string): void => source.error(element, 'case', reason, remedy)
  if (!STEP_ID.test(read.id))
    refuse(`Expected an id of letters, digits, "-", "_" and ".", but found "${read.id}".`, 'Add one such as id="disk".')
  else if (cases.some((each) => each.id === read.id))
    refuse(`This <Choose> has the case "${read.id}" already.`, 'Remove one, or give it another id.')
  else if (cases.some((each) => each.isOtherwise))
    refuse('Expected <Otherwise> to be the last case, but this one follows it.', 'Move this case above it.')

  const body: PlanNode[] = []
  scope.readChildren(element, { ...scope, body, isInBranch: true })
  prose.skipClosingTag(element)
  // What ends a case must not be read as the start of the next.
  const [rest, last] = [prose.take(), stepsOf(body).at(-1)]
  if (last) last.prose.push([last.prose.pop(), rest].filter(Boolean).join('\n\n'))
  else read.prose = rest || undefined
  for (const node of body)
    node.when = inside(node.when, { test: 'case', choose: choose.id, id: read.id, title: read.title })
  scope.body.push(...body)
  return read
}

function inside(condition: Condition | undefined, outermost: Condition): Condition {
  return condition ? { ...condition, outer: inside(condition.outer, outermost) } : outermost
}

function checkCases({ place }: Step, { on, cases }: Decision, { source, inputs }: Scope): void {
  const named = cases.filter(({ isOtherwise }) => !isOtherwise)
  if (!named.length)
    source.error(place, 'case', 'Expected a <Case> in this <Choose>, but found none.', 'Put its steps in a <Case>.')
  const unconditional = named.filter(({ when }) => !when)
  if (on === undefined && unconditional.length < named.length)
    for (const each of unconditional) {
      const remedy = 'Give it a when="…", make it <Otherwise>, or add on="NAME" to the <Choose>.'
      source.error(each.place, 'case', 'Other cases have a condition, so nothing would take this one.', remedy)
    }
  const input = inputs.find(({ name }) => name === on)
  const options = input?.type === 'boolean' ? ['true', 'false'] : input?.type === 'choice' ? input.options : undefined
  for (const { id, place } of unconditional.filter(({ id }) => options && !options.includes(id))) {
    const reason = `Expected one of ${on}'s options (${options?.join(', ')}), but found "${id}".`
    source.error(place, 'case', reason, suggest(id, options ?? []))
  }
}

export function refuseStrayCase(element: Element, { source }: Scope): void {
  const reason = `Expected <${element.name}> directly in a <Choose>, but found it elsewhere.`
  source.error(element, 'misplaced', reason, 'Move it there, and give the tag a line of its own.')
}
