import { type Attribute, readAttributes } from './attributes.ts'
import { sizesOf, toleranceOf } from '../../plan/batches.ts'
import type { Loop } from '../../plan/plan.ts'
import type { Scope } from './scope.ts'
import { namesIn, ValueError, VARIABLE_NAME } from '../../plan/template.ts'
import type { Element } from '../syntax/tree.ts'
import { checkVariable } from '../source/variables.ts'
import { readWhen } from './when.ts'

export function readLoop(element: Element, scope: Scope): void {
  const { source, prose, ids } = scope
  const attributes = readAttributes(source, element, [
    'item',
    'of',
    'when',
    'allow-empty',
    'parallel',
    'tolerate',
    'collect',
  ])
  const [item, of, when, parallel, tolerate] = ['item', 'of', 'when', 'parallel', 'tolerate'].map((name) =>
    attributes.get(name),
  )
  const loop: Loop = {
    kind: 'loop',
    id: `each:${ids.size + 1}`,
    item: item?.value ?? '',
    of: of?.value ?? '',
    parallel: parallel?.value,
    tolerate: tolerate?.value,
    collect: readCollect(attributes.get('collect'), item?.value, scope),
    when: when && readWhen(source, when.place, when.value, scope.inputs),
    allowEmpty: attributes.has('allow-empty'),
    body: [],
    place: source.place(element),
  }
  ids.set(loop.id, loop.place)
  element.data = { ...element.data, stepgate: loop }
  scope.body.push(loop)

  if (!item || !of) {
    const reason = `Expected "${item ? 'of' : 'item'}" on <Each>, but found none.`
    source.error(element, 'attribute', reason, 'Write it as <Each item="HOST" of="HOSTS">.')
  }
  if (of && !VARIABLE_NAME.test(of.value)) {
    const reason = `Expected the name of a variable that holds the list, but found "${of.value}".`
    source.error(of.place, 'variable-name', reason, 'Write the name alone, as in of="HOSTS".')
  }
  checkCount(parallel, sizesOf, 'Write it as parallel="5" or parallel="1, 5, 25%".', scope)
  checkCount(tolerate, toleranceOf, 'Write it as tolerate="2" or tolerate="10%".', scope)
  if (item) checkVariable(source, item.place, item.value)
  if (item && [loop.of, ...scope.items].includes(item.value)) {
    const reason = `${item.value} already names this loop's list, or the item of a loop around it.`
    source.error(item.place, 'variable-name', reason, 'Give the item a name of its own.')
  }

  prose.skipOpeningTag(element)
  const inputs = scope.inputs.filter(({ name }) => name !== loop.item)
  scope.readChildren(element, { ...scope, inputs, body: loop.body, items: [...scope.items, loop.item] })
  prose.skipClosingTag(element)
  if (loop.body.length === 0) {
    source.error(element, 'empty-loop', 'Expected a <Step> in this loop, but found none.', 'Put its cells in a <Step>.')
  }
}

function checkCount(
  attribute: Attribute | undefined,
  read: (text: string, length: number) => unknown,
  remedy: string,
  { source }: Scope,
): void {
  if (!attribute || namesIn(attribute.value).length) return
  try {
    read(attribute.value, 1)
  } catch (error) {
    if (!(error instanceof ValueError)) throw error
    source.error(attribute.place, 'attribute', error.message, remedy)
  }
}

function readCollect(collect: Attribute | undefined, item: string | undefined, scope: Scope): string[] | undefined {
  if (!collect) return undefined
  const names = [...new Set(collect.value.split(',').map((name) => name.trim()))]
  for (const name of names) {
    checkVariable(scope.source, collect.place, name)
    if (![item, ...scope.items, ...scope.inputs.map((input) => input.name)].includes(name)) continue
    const reason = `${name} is an input or a loop's item, which collecting it would replace.`
    scope.source.error(collect.place, 'variable-name', reason, 'Collect a variable that a step of the loop sets.')
  }
  return names
}
