/** The procedure at a glance: its phases, which steps change something, and the points of no return. */
import type { Element, Parent } from 'hast'
import { h } from 'hastscript'
import { toString } from 'mdast-util-to-string'
import { plural } from '../../expect/output/text.ts'
import { isAction, type Plan, type PlanNode, type Step, stepsOf } from '../../plan/plan.ts'
import { inWords } from '../../plan/template.ts'
import { capitalise } from '../../plan/wording.ts'
import { stepAnchor } from './elements.ts'
import { describeSteps } from './wording.ts'

/** A shorter procedure can be seen whole without a summary. */
const FEWEST_STEPS = 3
/** A longer list would not fit a screen, so each phase is then folded to one line. */
const MOST_STEPS_IN_VIEW = 25

interface Entry {
  step: Step
  number: number
  notes: string[]
}

interface Phase {
  heading?: Element
  entries: Entry[]
}

/** Plain Markdown gets none: any of its cells may change things, and its steps are only its headings again. */
export function glanceElement(article: Parent, plan: Plan): Element | undefined {
  const entries = entriesIn(plan)
  if (plan.isPlain || entries.length < FEWEST_STEPS) return undefined
  const sections = phasesIn(article, entries, 'h2')
  const phases = sections.length > 1 ? sections : phasesIn(article, entries, 'h3')
  const isFolded = entries.length > MOST_STEPS_IN_VIEW && phases.length > 1
  return h('nav.sg-glance', { ariaLabel: 'At a glance', dataPagefindIgnore: '' }, [
    h('h2', 'At a glance'),
    h('p', `${plural(entries.length, 'step')}, ${describeChanges(entries)}.`),
    ...phases.map((phase) => phaseElement(phase, isFolded)),
  ])
}

function entriesIn({ body }: Plan): Entry[] {
  const numbers = new Map(stepsOf(body).map(({ id }, index) => [id, index + 1]))
  const within = (nodes: PlanNode[], items: string[], isConditional: boolean): Entry[] =>
    nodes.flatMap((node) => {
      const mayBeSkipped = isConditional || node.when !== undefined
      if (node.kind !== 'step')
        return within(node.body, node.kind === 'loop' ? [...items, node.item] : items, mayBeSkipped)
      const notes = [
        ...(items.length ? [`for each ${items.join(' and ')}`] : []),
        ...(mayBeSkipped ? ['if it applies'] : []),
        ...(node.owes ? [`step ${numbers.get(node.owes)} must follow`] : []),
      ]
      return { step: node, number: numbers.get(node.id) ?? 0, notes }
    })
  return within(body, [], false)
}

/** A phase is the steps under one heading of this level. The heading of a part or in a case ends with that. */
function phasesIn(article: Parent, entries: Entry[], level: 'h2' | 'h3'): Phase[] {
  const byId = new Map(entries.map((entry) => [entry.step.id, entry]))
  const phases: Phase[] = []
  const walk = (parent: Parent, outer?: Element): void => {
    let heading = outer
    for (const child of parent.children) {
      if (child.type !== 'element') continue
      const entry = child.tagName === 'sg-step' && byId.get(String(child.properties.dataStep))
      const last = phases.at(-1)
      if (entry && last && last.heading === heading) last.entries.push(entry)
      else if (entry) phases.push({ heading, entries: [entry] })
      else if (child.tagName === 'h2' || child.tagName === level) heading = child
      else walk(child, heading)
    }
  }
  walk(article)
  return phases
}

function phaseElement({ heading, entries }: Phase, isFolded: boolean): Element {
  const list = h('ol', entries.map(entryElement))
  const steps = capitalise(describeSteps(entries[0]?.number ?? 0, entries.at(-1)?.number ?? 0))
  // A point of no return is never folded away.
  const noReturn = entries.filter(({ step }) => step.irreversible).map(entryElement)
  const folded = [
    h('details', h('summary', `${steps}, ${describeChanges(entries)}`), list),
    noReturn.length ? h('ol', noReturn) : undefined,
  ]
  return h('div.sg-phase', [
    heading && h('p', h('a', { href: `#${heading.properties.id}` }, toString(heading))),
    isFolded ? h('div', folded) : list,
  ])
}

function entryElement({ step, number, notes }: Entry): Element {
  const effect = step.irreversible
    ? h('strong', { dataNoReturn: '' }, 'Point of no return')
    : step.parts.some(isAction) && h('strong', 'Changes things')
  const link = h('a', { href: `#${stepAnchor(step)}` }, inWords(step.title))
  const note = notes.length ? [' ', h('span.sg-note', `(${notes.join(', ')})`)] : []
  return h('li', h('span.sg-step-number', `${number}.`), ' ', h('span', link, note), effect ? [' ', effect] : [])
}

function describeChanges(entries: Entry[]): string {
  const count = entries.filter(({ step }) => step.parts.some(isAction)).length
  if (entries.length === 1) return count ? 'which changes things' : 'which changes nothing'
  return count ? `of which ${count} ${count === 1 ? 'changes' : 'change'} things` : 'of which none changes anything'
}
