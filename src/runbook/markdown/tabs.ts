// Makes the tabs of plain Markdown into alternatives, of which an input picks the one that runs.
import type { Nodes, Parents, RootContent } from 'mdast'
import type { Condition, Input } from '../../plan/plan.ts'
import { literal } from '../../plan/template.ts'
import type { Source } from '../source/source.ts'
import { childrenOf } from '../syntax/tree.ts'
import { TAB } from './dialects.ts'

/**
 * Gives the condition for a step in the current tab. It is called only for a step, so tabs with no cell add no input.
 * `unsure` means that the tab looks like one of several alternatives, but cannot be told from the others.
 */
export type Choice = () => Condition | 'unsure' | undefined

const UNREAD_TAB = /<Tab(Item)?(\s|>|$)|\{(\{[<%]|%)\s*tab(?!s|pane)\b/
const END_OF_TABS = /<\/Tabs>|(\/|end)tab(s|pane)\b/

export class Tabs {
  /** This is true from the start of a tab that was not parsed as one, to the end of its set or the next heading. */
  isInUnreadTab = false
  readonly #source: Source
  readonly #inputs: Input[]

  constructor(source: Source, inputs: Input[]) {
    this.#source = source
    this.#inputs = inputs
  }

  watchForUnread(node: RootContent): void {
    const isText = node.type === 'html' || node.type === 'paragraph' || (node.type === 'code' && !node.lang)
    const text = isText ? this.#source.written(node).replace(/`[^`\n]+`|<!--[^]*?-->/g, '') : ''
    if (UNREAD_TAB.test(text) && !/^(```|~~~)/.test(text)) this.isInUnreadTab = true
    else if (node.type === 'heading' || END_OF_TABS.test(text)) this.isInUnreadTab = false
  }

  /** Sets of tabs with the same labels share one input, as the reader is on one system throughout. */
  choiceIn(node: Nodes, parent: Parents, outer: Choice): Choice {
    if (node.type !== 'containerDirective' || ![TAB, 'tab-item'].includes(node.name)) return outer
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
    const inputs = this.#inputs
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
}
