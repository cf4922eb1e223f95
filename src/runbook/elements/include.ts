// Reads <Include>: another runbook's steps join this plan, and its tree joins this tree.
import type { Root } from 'mdast'
import { checkInput } from '../../plan/inputs.ts'
import { namesUsedBy } from '../../plan/names.ts'
import { folderOf, joinPath, RELATIVE_ADDRESS } from '../../plan/paths.ts'
import {
  type Condition,
  planNodesIn,
  stepsOf,
  type Include,
  type Plan,
  type Requirement,
  type Template,
} from '../../plan/plan.ts'
import { literal, substitute, namesIn, preview, ValueError } from '../../plan/template.ts'
import { COMPONENTS, isElement, nodesOf, type Element } from '../syntax/tree.ts'
import { readAttributes } from './attributes.ts'
import type { Scope } from './scope.ts'
import { STEP_ID } from './step.ts'
import { readWhen } from './when.ts'

const OWN_ATTRIBUTES = ['src', 'id', 'when']

export function readInclude(element: Element, scope: Scope): void {
  const { source, prose } = scope
  prose.skip(element)
  const refuse = (reason: string, remedy: string): void => source.error(element, 'include', reason, remedy)
  if (element.children.length) refuse('<Include> takes no content.', 'Write it as <Include … />.')
  const src = element.attributes.find((found) => 'name' in found && found.name === 'src')?.value
  if (typeof src !== 'string' || !RELATIVE_ADDRESS.test(src) || namesIn(src).length) {
    return refuse('Expected src to be the path of a runbook, relative to this one.', 'Write it as src="./other.mdx".')
  }
  let included
  try {
    included = scope.include(src)
  } catch (error) {
    if (!(error instanceof ValueError)) throw error
    return refuse(error.message, 'Change src, or the file that it names.')
  }
  const { plan, tree } = included
  const attributes = readAttributes(source, element, [...OWN_ATTRIBUTES, ...plan.inputs.map(({ name }) => name)])
  const id = attributes.get('id')?.value ?? ''
  const when = attributes.get('when')
  if (!STEP_ID.test(id) || scope.ids.has(`${id}/`)) {
    const found = id ? `"${id}"` : 'none'
    refuse(`Expected a new id for the included steps, but found ${found}.`, 'Add one such as id="freeze".')
  }
  const bindings = Object.fromEntries(
    [...attributes].filter(([name]) => !OWN_ATTRIBUTES.includes(name)).map(([name, { value }]) => [name, value]),
  )
  const include: Include = {
    kind: 'include',
    id: `${id}/`,
    title: plan.title,
    src: joinPath('', src),
    when: when && readWhen(source, when.place, when.value, scope.inputs),
    // An input that is asked later or has a command, and that no attribute sets, becomes an input of the whole run.
    inputs: plan.inputs.filter(
      (input) => !(input.askLater || input.from || input.optionsFrom) || input.name in bindings,
    ),
    bindings,
    env: plan.env && inFolder(plan.env, folderOf(joinPath('', src))),
    troubles: plan.troubles,
    body: plan.body,
    place: source.place(element),
  }
  scope.ids.set(include.id, include.place)
  checkBindings(include, scope)
  mergeIntoPlan(include, plan, scope)
  scope.body.push(include)
  insertTree(element, tree, include)
}

/** An included runbook's `env` is filled in on entry, where STEPGATE_RUNBOOK_DIR is still that of the outer runbook. */
function inFolder(env: Record<string, Template>, folder: string): Record<string, Template> {
  const moved = (name: string): Template | undefined =>
    folder && name === 'STEPGATE_RUNBOOK_DIR' ? `\${${name}}/${literal(folder)}` : undefined
  return Object.fromEntries(Object.entries(env).map(([name, template]) => [name, substitute(template, moved)]))
}

function checkBindings({ inputs, bindings, place, src }: Include, scope: Scope): void {
  const { source, inputs: outer, items, whole } = scope
  const earlier = stepsOf(whole.body)
  const mayBeSet = (name: string): boolean =>
    items.includes(name) ||
    outer.some((input) => input.name === name) ||
    earlier.some(
      (step) =>
        namesUsedBy(step).has(name) ||
        step.parts.some((part) => part.kind === 'cell' && (part.capture === name || part.lang === 'zx')),
    )
  for (const input of inputs) {
    const { name } = input
    const value = bindings[name]
    const problem = value !== undefined && !value.includes('${') && checkInput(input, value)
    if (problem) source.error(place, 'include', problem, 'Change the attribute.')
    if (value !== undefined || input.default !== undefined || input.optional || mayBeSet(name)) continue
    const reason = `${src} needs the input ${name}, which nothing here sets.`
    source.error(place, 'include', reason, `Add ${name}="…", or declare an input of that name.`)
  }
}

/** The steps of a case share its condition, so each gets a copy. */
function prefixed(condition: Condition | undefined, prefix: string): Condition | undefined {
  const outer = condition?.outer && { outer: prefixed(condition.outer, prefix) }
  return (
    condition && { ...condition, ...(condition.test === 'case' && { choose: prefix + condition.choose }), ...outer }
  )
}

/** Prefixes the ids of the included steps, and adds their requirements, unbound inputs and secrets to the plan. */
function mergeIntoPlan(include: Include, plan: Plan, { whole, inputs, source, prose }: Scope): void {
  for (const node of planNodesIn(include.body)) {
    node.id = include.id + node.id
    for (const guard of node.guards ?? []) guard.id = include.id + guard.id
    node.when = prefixed(node.when, include.id)
    if (node.kind === 'step' && node.owes !== undefined) node.owes = include.id + node.owes
    if (node.kind === 'include') node.src = joinPath(folderOf(include.src), node.src)
    for (const symptom of (node.kind !== 'loop' && node.troubles) || []) symptom.id = include.id + symptom.id
  }
  for (const symptom of include.troubles ?? []) symptom.id = include.id + symptom.id
  const [first] = stepsOf(include.body)
  first?.prose.unshift([prose.take(), first.prose.shift()].filter(Boolean).join('\n\n'))

  const isOuter = (name: string): boolean => inputs.some((input) => input.name === name)
  const defaultOf = (name: string): string | undefined =>
    isOuter(name) ? undefined : include.inputs.find((input) => input.name === name)?.default
  const upFront = (template: Template): Template =>
    preview(template, (name) => include.bindings[name] ?? defaultOf(name))
  const needs = plan.requires.map(({ program, range, version }): Requirement => ({
    program: upFront(program),
    range: upFront(range),
    version: version && upFront(version),
  }))
  const isNew = (need: Requirement): boolean =>
    !whole.requires.some((known) => JSON.stringify(known) === JSON.stringify(need))
  whole.requires.push(...needs.filter(isNew))
  const unbound = plan.inputs.filter((input) => !include.inputs.includes(input))
  whole.inputs.push(...unbound.filter((input) => !whole.inputs.some(({ name }) => name === input.name)))
  const secrets = [...(plan.secrets ?? []), ...plan.inputs.filter(({ secret }) => secret).map(({ name }) => name)]
  // A variable that is passed to a secret input is a secret in the including runbook too.
  const sources = secrets
    .flatMap((name) => namesIn(include.bindings[name] ?? ''))
    .filter((name) => Object.values(include.bindings).includes(`\${${name}}`))
  if (secrets.length) whole.secrets = [...new Set([...(whole.secrets ?? []), ...secrets, ...sources])]
  if (plan.notSecret) whole.notSecret = [...new Set([...(whole.notSecret ?? []), ...plan.notSecret])]
  if (plan.lock !== undefined && whole.lock === undefined) {
    const reason = `${include.src} takes a lock, but this runbook, whose lock it would share, has none.`
    source.error(include.place, 'include', reason, `Add "lock: ${plan.lock}" here.`)
  }
}

function insertTree(element: Element, tree: Root, include: Include): void {
  const folder = folderOf(include.src)
  const moved = (address: string): string =>
    folder && RELATIVE_ADDRESS.test(address) ? joinPath(folder, address) : address
  for (const node of nodesOf(tree)) {
    if ('url' in node) node.url = moved(node.url)
    // Two files may each define a `[1]` or a `[^1]`.
    if ('identifier' in node) node.identifier = include.id.replace('/', '.') + node.identifier
    for (const attribute of isElement(node) && !COMPONENTS.includes(node.name ?? '') ? node.attributes : []) {
      const isAddress = 'name' in attribute && ['href', 'src'].includes(attribute.name)
      if (isAddress && typeof attribute.value === 'string') attribute.value = moved(attribute.value)
    }
  }
  element.data = { ...element.data, stepgate: include }
  element.children = tree.children.filter(({ type }) => type !== 'yaml') as typeof element.children
}
