import type { Nodes, Root } from 'mdast'
import { readChoose, refuseStrayCase } from './choose.ts'
import { readRollback, readSymptom } from './contingency.ts'
import { readEnd } from './end.ts'
import { attachGuards, readGuard } from './guard.ts'
import { readInclude } from './include.ts'
import { readLoop } from './loop.ts'
import { checkMarkup, isComment } from './markup.ts'
import { readConfirmation, readFence } from './parts.ts'
import { type Plan, stepsOf } from '../../plan/plan.ts'
import { Prose } from '../source/prose.ts'
import type { Scope } from './scope.ts'
import type { Source } from '../source/source.ts'
import { readStep } from './step.ts'
import { childrenOf, isComponent, isElement, type Element } from '../syntax/tree.ts'

const READERS: Record<string, (element: Element, scope: Scope) => void> = {
  Step: readStep,
  Each: readLoop,
  Choose: readChoose,
  Case: refuseStrayCase,
  Otherwise: refuseStrayCase,
  End: readEnd,
  Guard: readGuard,
  Confirm: readConfirmation,
  Approve: readConfirmation,
  Include: readInclude,
  Trouble: readSymptom,
  Rollback: readRollback,
}

/** HTML that the page shows with its content. A cell in any other element could run without being seen. */
const OPEN_ELEMENTS = ['div', 'details', 'section', 'blockquote', 'ul', 'ol', 'li']
const CONTAINERS: Partial<Record<Nodes['type'], string>> = {
  blockquote: 'a quote',
  list: 'a list',
  table: 'a table',
  heading: 'a heading',
  containerDirective: 'a callout',
  footnoteDefinition: 'a footnote',
}

function inside(node: Nodes, scope: Scope): Scope {
  const name = isElement(node) ? `<${node.name ?? ''}>` : (CONTAINERS[node.type] ?? 'a paragraph')
  const hides = isElement(node)
    ? /^[a-z]/.test(node.name ?? '') && !OPEN_ELEMENTS.includes(node.name ?? '')
    : node.type === 'footnoteDefinition'
  return { ...scope, barsSteps: scope.barsSteps ?? name, barsParts: scope.barsParts ?? (hides ? name : undefined) }
}

function readComponent(element: Element, scope: Scope): void {
  const name = element.name ?? ''
  if (['Step', 'Each', 'Include', 'Choose', 'End', 'Guard'].includes(name) && scope.barsSteps) {
    const reason = `Expected <${name}> at the top level, in an <Each> or in a <Case>, but found it inside ${scope.barsSteps}.`
    const remedy = 'Close what is around it first, and give the tag a line of its own.'
    scope.source.error(element, 'misplaced', reason, remedy)
  }
  READERS[name]?.(element, scope)
}

function readChildren(parent: Nodes, scope: Scope): void {
  for (const node of childrenOf(parent)) {
    checkMarkup(scope.source, node)
    if (node.type === 'yaml' || isComment(node)) scope.prose.skip(node)
    else if (node.type === 'code') readFence(node, scope)
    else if (isComponent(node)) readComponent(node, scope)
    else if (childrenOf(node).length > 0) readChildren(node, inside(node, scope))
  }
}

/** Fills the plan with the steps of a file that has a `<Step>` or an `<Include>`. */
export function readBody(source: Source, tree: Root, whole: Plan, files: Pick<Scope, 'include' | 'read'>): void {
  const { body, inputs } = whole
  const prose = new Prose(source.text)
  const scope = {
    source,
    prose,
    inputs: [...inputs],
    ids: new Map(),
    body,
    whole,
    ...files,
    items: [],
    guards: [],
    readChildren,
  }
  readChildren(tree, scope)
  attachGuards(scope)
  const last = stepsOf(body).at(-1)
  last?.prose.push([last.prose.pop(), prose.takeRest()].filter(Boolean).join('\n\n'))
}
