import type { Element, ElementContent } from 'hast'
import { h } from 'hastscript'
import type { Blockquote, Code, Heading, Nodes, Paragraph } from 'mdast'
import type { ContainerDirective } from 'mdast-util-directive'
import type { MdxFlowExpression, MdxJsxFlowElement, MdxJsxTextElement, MdxTextExpression } from 'mdast-util-mdx'
import type { Handlers, State } from 'mdast-util-to-hast'
import { toString } from 'mdast-util-to-string'
import { decisionOf, endingOf } from '../../plan/branches.ts'
import { guardsOfSteps } from '../../plan/guards.ts'
import { folderOf } from '../../plan/paths.ts'
import { approvalOf, stepsOf, type Contingency, type Cell, type Part, type Plan, type Step } from '../../plan/plan.ts'
import { capitalise } from '../../plan/wording.ts'
import { isCase } from '../../runbook/elements/choose.ts'
import { TAB, TABS } from '../../runbook/markdown/dialects.ts'
import { alertIn } from '../../runbook/syntax/alerts.ts'
import { plannedOf } from '../../runbook/syntax/tree.ts'
import { caseElement, decisionElement, endingElement } from './branches.ts'
import { cellByHand, includeByHand, loopByHand } from './by-hand.ts'
import { calloutKindOf, tabElement, tabsElement, transcriptBlocks } from './dialects.ts'
import * as elements from './elements.ts'
import type { CodeBlock } from './highlight.ts'
import type { ReservedMarkup } from './reserved-markup.ts'

type Jsx = MdxJsxFlowElement | MdxJsxTextElement
type Result = ElementContent | ElementContent[] | undefined

const DEEPEST_HEADING = 6
const COMMENT = /^\s*(\/\*[^]*\*\/\s*)?$/

/** How the nodes that are not plain Markdown become HTML. Nothing is evaluated. */
export function handlersFor(
  plan: Plan,
  reserved: ReservedMarkup,
  codeBlock: CodeBlock,
  isPublished: boolean,
): Handlers {
  const steps = stepsOf(plan.body)
  const numbers = new Map(steps.map((step, index) => [step, index + 1]))
  const numberOf = (step: Step): number => numbers.get(step) ?? 0
  const guards = guardsOfSteps(plan.body)
  const owedIds = new Set(steps.map(({ owes }) => owes))
  let step: Step | undefined
  let contingency: Contingency | undefined
  let folder = ''
  let headingDepth = 1
  /** An included runbook's headings go under its title. */
  let headingShift = 0

  const byHand = (code: string): Element[] => (isPublished && code ? [elements.byHandElement(code)] : [])

  function partOf(matches: (part: Part) => boolean): number {
    const index = (contingency ?? step)?.parts.findIndex(matches) ?? -1
    if (index < 0) throw new Error('The page found a cell that is not in the plan.')
    return index
  }

  function code(_: State, node: Code): Element {
    const planned = plannedOf(node)
    if (!planned) return reserved.hold([], () => codeBlock(node.value, node.lang ?? ''))
    const isContingent = contingency !== undefined
    if ('mode' in planned) {
      const part = partOf((each) => each.kind === 'cell' && each.expectations.includes(planned))
      const index = ((contingency ?? step)?.parts[part] as Cell).expectations.indexOf(planned)
      return reserved.hold([], () => elements.expectElement(planned, part, index, codeBlock, isContingent), true)
    }
    const part = partOf((each) => each === planned)
    const cell = planned as Cell
    const transcript = node.data?.transcript
    const blocks = (): Element[] =>
      transcript
        ? transcriptBlocks(transcript, codeBlock)
        : [codeBlock(cell.with?.text ?? cell.code, cell.with?.label ?? cell.lang)]
    const complete = byHand(cellByHand(cell, folder, plan))
    return reserved.hold([], () => elements.cellElement(cell, part, [...blocks(), ...complete], isContingent), true)
  }

  function component(state: State, node: Jsx): Result {
    const planned = plannedOf(node)
    if (!planned || 'mode' in planned) return unplanned(state, node)
    if (planned.kind === 'loop') {
      const [before, start, end] = loopByHand(planned)
      const blocks = [`# Once, before the first pass.\n${before}`, `# At the start of each pass.\n${start}`].flatMap(
        byHand,
      )
      const make = (body: ElementContent[]): Element =>
        elements.loopElement(planned, numberOf, [...blocks, ...body, ...byHand(`# At the end of each pass.\n${end}`)])
      return reserved.hold(state.all(node), make, true)
    }
    if (planned.kind === 'include') {
      const [outerDepth, outerShift, outerFolder] = [headingDepth, headingShift, folder]
      const depth = (headingDepth = Math.min(outerDepth + 1, DEEPEST_HEADING))
      headingShift = depth - 1
      folder = folderOf(planned.src)
      const children = state.all(node)
      ;[headingDepth, headingShift, folder] = [outerDepth, outerShift, outerFolder]
      const [before, after] = includeByHand(planned)
      const make = (body: ElementContent[]): Element =>
        elements.includeElement(planned, depth, [...byHand(before), ...body, ...byHand(after)])
      return reserved.hold(children, make, true)
    }
    if (planned.kind === 'trouble' || planned.kind === 'rollback' || planned.kind === 'guard') {
      contingency = planned
      const children = state.all(node)
      contingency = undefined
      return reserved.hold(children, (body) => elements.contingencyElement(planned, body), true)
    }
    if (planned.kind === 'case') {
      const choose = steps.find((each) => decisionOf(each)?.cases.includes(planned))
      const decision = choose && decisionOf(choose)
      if (!decision) throw new Error('The page found a case that is not in the plan.')
      return reserved.hold(state.all(node), (body) => caseElement(choose, decision, planned, body), true)
    }
    if (planned.kind !== 'step') {
      const part = partOf((each) => each === planned)
      return reserved.hold(state.all(node), (body) => elements.confirmElement(part, approvalOf(planned), body), true)
    }
    const outerDepth = headingDepth
    const depth = Math.min(outerDepth + 1, DEEPEST_HEADING)
    step = planned
    const [decision, ending] = [decisionOf(planned), endingOf(planned)]
    const all = (nodes: Nodes[]): ElementContent[] => state.all({ type: 'root', children: nodes } as Nodes)
    const inside: Nodes[] = node.children
    const children = all(inside.filter((each) => !isCase(each)))
    headingDepth = depth
    const cases = all(inside.filter(isCase))
    headingDepth = outerDepth
    const owed = planned.owes === undefined ? undefined : steps.find(({ id }) => id === planned.owes)
    const debt = owed ? [elements.debtElement(owed, numberOf(owed))] : []
    const make = (body: ElementContent[]): Element =>
      elements.stepElement(planned, numberOf(planned), plan.isPlain ? undefined : depth, [
        ...debt,
        ...elements.guardsElements(guards.get(planned) ?? [], owedIds.has(planned.id)),
        ...(ending ? [endingElement(ending, body)] : body),
        ...(decision ? [decisionElement(decision)] : []),
      ])
    return [reserved.hold(children, make, true), ...cases]
  }

  function unplanned(state: State, node: Jsx): Result {
    const attributes = literalAttributes(node)
    if (node.name === 'Aside') return callout(attributes.type ?? 'note', attributes.title ?? '', state.all(node))
    if (!node.name || !/^[a-z][a-z\d]*$/.test(node.name)) return state.all(node)
    return { ...h(node.name), properties: h('div', attributes).properties, children: state.all(node) }
  }

  function callout(name: string, title: string, children: ElementContent[]): Element {
    const kind = calloutKindOf(name)
    return reserved.hold(children, (body) => elements.calloutElement(kind, title || capitalise(name), body))
  }

  return {
    code,
    mdxJsxFlowElement: component,
    mdxJsxTextElement: component,
    mdxjsEsm: () => undefined,
    mdxFlowExpression: expression,
    mdxTextExpression: expression,
    blockquote(state, node: Blockquote) {
      const alert = alertIn(node)
      return alert ? callout(alert.name, '', state.all(alert.rest)) : h('blockquote', state.all(node))
    },
    containerDirective(state, node: ContainerDirective) {
      const label = node.name === TAB && node.attributes?.label
      if (label) return reserved.hold(state.all(node), (body) => tabElement(label, body))
      if (node.name === TABS) return reserved.hold(state.all(node), tabsElement)
      const [first, ...rest] = node.children
      if (first?.type !== 'paragraph' || !first.data?.directiveLabel) return callout(node.name, '', state.all(node))
      return callout(node.name, toString(first), state.all({ ...node, children: rest }))
    },
    // The page's title is its one first-level heading.
    heading(state, node: Heading) {
      headingDepth = Math.min(Math.max(node.depth, 2) + headingShift, DEEPEST_HEADING)
      return h(`h${headingDepth}`, state.all(node))
    },
    // A component written on one line is parsed as part of a paragraph, which may not hold blocks.
    paragraph: (state, node: Paragraph) => h(node.children.some(plannedOf) ? 'div' : 'p', state.all(node)),
  }
}

function literalAttributes({ attributes }: Jsx): Record<string, string> {
  return Object.fromEntries(
    attributes.flatMap((attribute) =>
      attribute.type === 'mdxJsxAttribute' && typeof (attribute.value ?? '') === 'string'
        ? [[attribute.name, String(attribute.value ?? '')]]
        : [],
    ),
  )
}

function expression(_: State, { value }: MdxFlowExpression | MdxTextExpression): Result {
  return COMMENT.test(value) ? undefined : { type: 'text', value: `{${value}}` }
}
