// Reads a `.md` file, or an `.mdx` file with no `<Step>`, in which each shell fence is a step.
import GithubSlugger from 'github-slugger'
import type { Code, Nodes, Parents, Root, RootContent } from 'mdast'
import { toString } from 'mdast-util-to-string'
import { checkNearMisses, checkShown, intendedLabel } from '../fences/fence.ts'
import { addExpectation } from '../elements/parts.ts'
import type { Cell, Condition, Input, Plan, Step } from '../../plan/plan.ts'
import { Prose } from '../source/prose.ts'
import type { OpenStep } from '../elements/scope.ts'
import type { Source } from '../source/source.ts'
import { childrenOf, type Element } from '../syntax/tree.ts'
import { addFlaw, readPlainCell } from './cell.ts'
import { TAB } from './dialects.ts'
import { readInfo } from './info.ts'

/**
 * Gives the condition for a step in the current tab. It is called only for a step, so tabs with no cell add no input.
 * `unsure` means that the tab looks like one of several alternatives, but cannot be told from the others.
 */
type Choice = () => Condition | 'unsure' | undefined

const UNREAD_TAB = /<Tab(Item)?(\s|>|$)|\{(\{[<%]|%)\s*tab(?!s|pane)\b/
const END_OF_TABS = /<\/Tabs>|(\/|end)tab(s|pane)\b/

export function readPlain(source: Source, tree: Root, plan: Plan): void {
  new PlainReader(source, plan).read(tree)
}

class PlainReader {
  readonly #source: Source
  readonly #plan: Plan
  readonly #prose: Prose
  readonly #slugger = new GithubSlugger()
  #heading: { text: string; steps: number }
  #last: (OpenStep & { element: Element; siblings: RootContent[]; choice: Choice }) | undefined
  /** This is true from the start of a tab that was not parsed as one, to the end of its set or the next heading. */
  #isInUnreadTab = false

  constructor(source: Source, plan: Plan) {
    this.#source = source
    this.#plan = plan
    this.#prose = new Prose(source.text)
    this.#heading = { text: plan.title, steps: 0 }
  }

  read(tree: Root): void {
    this.#plan.isPlain = true
    this.#readChildren(tree, () => undefined)
    const prose = this.#last?.step.prose
    prose?.push([prose.pop(), this.#prose.takeRest()].filter(Boolean).join('\n\n'))
  }

  #readChildren(parent: Parents, choice: Choice): void {
    const siblings: RootContent[] = []
    for (const node of childrenOf(parent)) {
      this.#watchForUnreadTabs(node)
      if (node.type === 'code') {
        this.#readFence(node, siblings, choice)
        continue
      }
      siblings.push(node)
      if (node.type === 'heading') this.#heading = { text: toString(node).trim() || this.#plan.title, steps: 0 }
      else if (['yaml', 'toml'].includes(node.type)) this.#prose.skip(node)
      // A footnote may never be shown, so nothing in one runs.
      else if ('children' in node && node.type !== 'footnoteDefinition' && node.type !== 'paragraph') {
        this.#readChildren(node, this.#choiceIn(node, parent, choice))
      }
    }
    parent.children = siblings as typeof parent.children
  }

  #watchForUnreadTabs(node: RootContent): void {
    const isText = node.type === 'html' || node.type === 'paragraph' || (node.type === 'code' && !node.lang)
    const text = isText ? this.#source.written(node).replace(/`[^`\n]+`|<!--[^]*?-->/g, '') : ''
    if (UNREAD_TAB.test(text) && !/^(```|~~~)/.test(text)) this.#isInUnreadTab = true
    else if (node.type === 'heading' || END_OF_TABS.test(text)) this.#isInUnreadTab = false
  }

  /** Sets of tabs with the same labels share one input, as the reader is on one system throughout. */
  #choiceIn(node: Nodes, parent: Parents, outer: Choice): Choice {
    if (node.type !== 'containerDirective' || ![TAB, 'tab-item', 'code-group'].includes(node.name)) return outer
    const tabs = childrenOf(parent).filter((tab) => tab.type === 'containerDirective' && tab.name === TAB)
    const options = [...new Set(tabs.flatMap((tab) => (tab as typeof node).attributes?.label || []))]
    const label = node.attributes?.label
    if (!label || options.length < Math.max(tabs.length, 2)) return () => 'unsure'
    return () => {
      const around = outer()
      if (around === 'unsure') return around
      return { outer: around, test: 'equals', name: this.#inputFor(options).name, text: literal(label) }
    }
  }

  #inputFor(options: string[]): Input {
    const { inputs } = this.#plan
    const key = options.toSorted().join('\n')
    const known = inputs.find(
      (input) => /^TAB(_\d+)?$/.test(input.name) && input.options?.toSorted().join('\n') === key,
    )
    if (known) return known
    let name = 'TAB'
    // A cell that set a variable of this name would change the choice.
    const isTaken = (): boolean =>
      inputs.some((input) => input.name === name) || new RegExp(`\\b${name}\\b`).test(this.#source.text)
    for (let count = 2; isTaken(); count++) name = `TAB_${count}`
    const description = 'Which of the alternatives applies'
    const input: Input = { name, type: 'choice', options, description, secret: false, optional: false, askLater: true }
    inputs.push(input)
    return input
  }

  #readFence(fence: Code, siblings: RootContent[], choice: Choice): void {
    const source = this.#source
    const info = readInfo(source, fence)
    if (fence.lang === 'expect' && !info.lang && !info.isExcluded) return this.#readExpectation(fence, siblings, choice)
    if (!info.isExcluded && !info.lang && intendedLabel(fence.lang ?? '') === 'expect') {
      const report = fence.lang?.toLowerCase() === 'expect' ? 'error' : 'warn'
      const reason = `A fence labelled "${fence.lang}" judges nothing.`
      source[report](fence, 'fence-label', reason, 'Label it "expect", or add "norun".')
    }
    if (info.lang) checkNearMisses(source, fence, info.others)
    else if (!info.isExcluded) checkShown(source, fence, 'Label it sh or zx, or add "norun".')
    const cell = info.lang && !info.isExcluded ? readPlainCell(source, fence, info, this.#plan.inputs) : undefined
    if (cell) return this.#addStep(fence, cell, info.name, choice, siblings)
    siblings.push(fence)
    if (this.#last && (info.lang || !this.#last.lastShown)) this.#last.lastShown = fence
  }

  #addStep(fence: Code, cell: Cell, name: string | undefined, choice: Choice, siblings: RootContent[]): void {
    const when = choice()
    if (when === 'unsure' || this.#isInUnreadTab) {
      const reason = 'This looks like one of several alternatives, but its tab cannot be told from the others.'
      const remedy = 'Give each tab a label, and its tag a line of its own.'
      addFlaw(this.#source, cell, { rule: 'foreign', reason, remedy })
    }
    const count = ++this.#heading.steps
    const title = name ?? (count > 1 ? `${this.#heading.text} (${count})` : this.#heading.text)
    const words = title.replace(/[^\p{L}\p{N}_]+/gu, ' ').trim()
    this.#prose.skip(fence)
    const samples = fence.data?.transcript?.filter(({ isSample }) => isSample).map(({ text }) => `    ${text}`) ?? []
    const step: Step = {
      kind: 'step',
      id: this.#slugger.slug(words || 'step'),
      title: literal(title),
      when: when === 'unsure' ? undefined : when,
      parts: [cell],
      prose: [this.#prose.take(), samples.join('').trim() ? `Sample output:\n\n${samples.join('\n')}` : ''],
      place: cell.place,
    }
    fence.data = { ...fence.data, stepgate: cell }
    const element: Element = {
      type: 'mdxJsxFlowElement',
      name: 'Step',
      attributes: [],
      children: [fence],
      position: fence.position,
      data: { stepgate: step },
    }
    this.#plan.body.push(step)
    siblings.push(element)
    this.#last = { step, lastCell: cell, element, siblings, choice }
  }

  /** The step grows to take in its `expect`, and what stands between the two. */
  #readExpectation(fence: Code, siblings: RootContent[], choice: Choice): void {
    const last = this.#last
    if (last && last.choice !== choice) {
      const reason = 'This expect is not in the same tab as the cell above it.'
      return this.#source.error(fence, 'stray-expect', reason, 'Put one in each tab, under its cell.')
    }
    addExpectation(fence, last ?? {}, { source: this.#source, prose: this.#prose })
    if (!last) return
    const between = last.siblings === siblings ? siblings.splice(siblings.indexOf(last.element) + 1) : []
    childrenOf(last.element).push(...between, fence)
  }
}

/** Escapes `${`, since a heading or a tab's label is not a template. */
function literal(text: string): string {
  return text.replaceAll('${', () => '$${')
}
