// Reads a `.md` file, or an `.mdx` file with no `<Step>`, in which each block of commands is a step.
import GithubSlugger from 'github-slugger'
import type { Code, Nodes, Parents, Root, RootContent } from 'mdast'
import { toString } from 'mdast-util-to-string'
import { offeredSteps } from '../../plan/plain.ts'
import { type Cell, type Plan, type SectionKind, type Step, stepsOf, type Symptom } from '../../plan/plan.ts'
import { literal } from '../../plan/template.ts'
import { addExpectation } from '../elements/parts.ts'
import type { OpenStep } from '../elements/scope.ts'
import { Prose } from '../source/prose.ts'
import { endOf, type Source, startOf } from '../source/source.ts'
import { childrenOf, type Element, nodesOf } from '../syntax/tree.ts'
import { type Commands, readBlock } from './block.ts'
import { addFlaw, type PlainBlock, readPlainCell } from './cell.ts'
import { Doubts } from './doubts.ts'
import { readInfo } from './info.ts'
import { checkShownBlock } from './options.ts'
import { endOfSection, type Heading, headingOf, isAbout, sectionKindOf } from './sections.ts'
import { nameSteps, type Unnamed } from './step-names.ts'
import { type Choice, Tabs } from './tabs.ts'
import { type Habits, habitsOf } from './transcript.ts'
import { optionsInside, unwrap } from './unwrap.ts'

/** Where the steps go that are being read: into the sequence, or into a section that is only offered. */
interface Place {
  choice: Choice
  prose: Prose
  offered?: Step[]
}

const CODE_IN_HTML = /<pre[\s>]|^\s*(```|~~~)\w/gm

/** @param asRun The plan of a stored run of this text. The text is then read as that run has it. */
export function readPlain(source: Source, tree: Root, plan: Plan, asRun?: Plan): void {
  new PlainReader(source, tree, plan, asRun).read()
}

function elementOf(name: string, children: RootContent[], stepgate: Step | Symptom): Element {
  const position = children[0]?.position
  return { type: 'mdxJsxFlowElement', name, attributes: [], children, position, data: { stepgate } } as Element
}

class PlainReader {
  readonly #source: Source
  readonly #tree: Root
  readonly #plan: Plan
  readonly #asRun?: Plan
  readonly #doubts: Doubts
  readonly #tabs: Tabs
  readonly #habits: Habits
  readonly #anchors = new GithubSlugger()
  readonly #steps: Unnamed[] = []
  /** The headings above the place that is being read, outermost first. */
  #headings: (Heading & { slug: string; isOffered: boolean })[] = []
  #heading: Unnamed['heading']
  /** What the document is about. A heading that only comes after a step may give the page its title, but not this. */
  #subject: string
  #leadIn = ''
  #last: (OpenStep & { element: Element; siblings: RootContent[]; place: Place }) | undefined

  constructor(source: Source, tree: Root, plan: Plan, asRun?: Plan) {
    this.#source = source
    this.#tree = tree
    this.#plan = plan
    this.#asRun = asRun
    this.#doubts = new Doubts(source, tree)
    this.#tabs = new Tabs(source, plan.inputs)
    this.#habits = habitsOf([...nodesOf(tree)].flatMap((node) => (node.type === 'code' ? node.value : [])))
    this.#heading = { text: plan.title }
    this.#subject = plan.title
  }

  read(): void {
    const [tree, plan] = [this.#tree, this.#plan]
    const prose = new Prose(this.#source.text)
    Object.assign(plan, { isPlain: true, shown: [] })
    tree.children = this.#readNodes(tree.children, tree, { choice: () => undefined, prose })
    const last = (plan.body.at(-1) as Step | undefined)?.prose
    last?.push([last.pop(), prose.takeRest()].filter(Boolean).join('\n\n'))
    nameSteps(this.#steps)
  }

  #readNodes(nodes: RootContent[], parent: Parents, place: Place): RootContent[] {
    const siblings: RootContent[] = []
    for (let at = 0, node; (node = nodes[at++]);) {
      this.#tabs.watchForUnread(node)
      if (node.type === 'code') {
        this.#readBlock(node, nodes[at], siblings, place)
        this.#leadIn = ''
        continue
      }
      siblings.push(node)
      const heading = headingOf(node)
      if (heading?.text === this.#subject && this.#plan.body.length && !this.#headings.length) this.#subject = ''
      const kind = heading && !place.offered ? this.#offeredKindOf(heading, node) : undefined
      this.#doubts.read(node, heading, kind ? 'offered' : place.offered && 'in offered', this.#subject)
      if (node.type === 'heading' && heading) this.#enter(heading, Boolean(kind ?? place.offered))
      if (node.type === 'paragraph' || node.type === 'heading') this.#leadIn = toString(node)
      else if (['yaml', 'toml'].includes(node.type)) place.prose.skip(node)
      else if (node.type === 'html' || node.type === 'footnoteDefinition') this.#listUnread(node)
      else if ('children' in node) {
        const choice = this.#tabs.choiceIn(node, parent, place.choice)
        const inner = choice === place.choice ? place : { ...place, choice }
        const children = this.#doubts.within(node, () => this.#readNodes(node.children, node, inner))
        node.children = children as typeof node.children
      }
      if (!heading || !kind) continue
      const { end, resumes } = endOfSection(nodes, at, heading, kind)
      siblings.push(...this.#readOffered(node, heading, kind, nodes.slice(at, end), parent, place))
      if (resumes) this.#headings = this.#headings.filter(({ isOffered }) => !isOffered)
      at = end
    }
    return siblings
  }

  #enter(heading: Heading, isOffered: boolean): void {
    const outer = this.#headings.filter(({ depth }) => depth < heading.depth)
    this.#headings = [...outer, { ...heading, slug: this.#anchors.slug(heading.text), isOffered }]
    this.#heading = { text: heading.text || this.#plan.title }
  }

  /** A section is offered if it follows the main procedure, in a document or a part that is about something else. */
  #offeredKindOf({ text, depth }: Heading, node: Nodes): SectionKind | undefined {
    const stored = this.#asRun?.troubles?.find(({ place }) => place.line === this.#source.place(node).line)
    if (stored) return stored.section
    if (this.#doubts.mayBeInSequence(node)) return undefined
    const outer = this.#headings.filter((heading) => heading.depth < depth)
    const kind = sectionKindOf(text)
    if (outer.some(({ isOffered }) => isOffered)) return text ? (kind ?? 'troubleshooting') : undefined
    const isSubject =
      kind && [this.#subject, ...outer.map((heading) => heading.text)].some((each) => isAbout(each, kind))
    return this.#plan.body.length && !isSubject ? kind : undefined
  }

  #readOffered(
    head: RootContent,
    { text }: Heading,
    section: SectionKind,
    nodes: RootContent[],
    parent: Parents,
    place: Place,
  ): RootContent[] {
    const [source, plan, asRun] = [this.#source, this.#plan, this.#asRun]
    const at = source.place(head)
    if (asRun && !asRun.troubles?.some((symptom) => symptom.place.line === at.line))
      return this.#readNodes(nodes, parent, place)
    const id = (head.type === 'heading' ? this.#headings.at(-1)?.slug : this.#anchors.slug(text)) || section
    const offered: Step[] = []
    const headings = this.#headings.filter(({ isOffered }) => !isOffered).map(({ slug }) => slug)
    const prose = new Prose(source.text, head.position ? endOf(head) : startOf(nodes[0] ?? head))
    const children = this.#readNodes(nodes, parent, { ...place, prose, offered })
    if (!offered.length) return children

    const end = Math.max(...nodes.flatMap((node) => [...nodesOf(node)].map(endOf)))
    place.prose.cut(startOf(head.position ? head : (nodes[0] ?? head)), end)
    prose.cut(end, end)
    const parts = offered.flatMap((step) => step.parts as Cell[])
    const between = offered.map((step, index) => [offered[index - 1]?.prose[1], step.prose[0]])
    const pieces = [...between, [offered.at(-1)?.prose[1], prose.take()]].map((texts) =>
      texts.filter(Boolean).join('\n\n'),
    )
    const symptom: Symptom = {
      kind: 'trouble',
      id,
      title: literal(text),
      section,
      headings,
      steps: offered,
      parts,
      prose: pieces,
      place: at,
    }
    plan.troubles = [...(plan.troubles ?? []), symptom]
    return [elementOf('Trouble', children, symptom)]
  }

  /** A footnote may never be shown, and HTML is not read, so nothing in either runs. */
  #listUnread(node: Nodes): void {
    for (const inner of nodesOf(node)) {
      const { line } = this.#source.place(inner)
      if (inner.type === 'code') this.#plan.shown?.push({ line, why: 'it is in a footnote' })
      const html = inner.type === 'html' ? inner.value.replace(/<!--[^]*?-->/g, (all) => all.replace(/.+/g, '')) : ''
      for (const { index, 0: found } of html.matchAll(CODE_IN_HTML))
        this.#plan.shown?.push({
          line: line + html.slice(0, index + found.length).split('\n').length - 1,
          why: 'it is inside HTML',
        })
    }
  }

  #readBlock(fence: Code, next: RootContent | undefined, siblings: RootContent[], place: Place): void {
    const [source, asRun] = [this.#source, this.#asRun]
    const { line } = source.place(fence)
    const isFenced = /^(```|~~~)/.test(source.written(fence))
    const inside = optionsInside(fence)
    const firstLine = line + Number(isFenced) + unwrap(fence)
    const info = readInfo(source, fence, inside)
    const isInComment = this.#doubts.isInComment(fence)
    const isOff = info.isExcluded || isInComment
    if (fence.lang === 'expect' && !info.lang && !isOff) return this.#readExpectation(fence, siblings, place)
    if (!info.lang && !isOff) checkShownBlock(source, fence)

    // A block with no position is what is left of another tool's import or component.
    const isCode = isFenced || /^(\s|```|~~~)/.test(source.written(fence))
    const stored = asRun && [...stepsOf(asRun.body), ...offeredSteps(asRun)].find((step) => step.place.line === line)
    const read = (): Commands | string =>
      isInComment ? 'it is commented out' : readBlock(fence, info, { habits: this.#habits, leadIn: this.#leadIn })
    const found = isCode ? read() : undefined
    if (stored ?? (typeof found === 'object' && !asRun)) {
      const commands = typeof found === 'object' ? found : { transcript: [] }
      const block = { ...commands, ...this.#doubts.of(fence, info, commands, next), fence, info, firstLine }
      return this.#addStep(block, siblings, place, stored)
    }
    this.#doubts.passOver(fence, info)
    if (found) this.#plan.shown?.push({ line, why: typeof found === 'string' ? found : 'this run began without it' })
    siblings.push(fence)
    if (this.#last && (info.lang || !this.#last.lastShown)) this.#last.lastShown = fence
  }

  #addStep(block: PlainBlock, siblings: RootContent[], place: Place, storedStep?: Step): void {
    const { fence, info } = block
    const stored = storedStep?.parts[0] as Cell | undefined
    const cell = readPlainCell(this.#source, block, this.#plan.inputs)
    const when = place.choice()
    if (when === 'unsure' || this.#tabs.isInUnreadTab) {
      const reason = 'This looks like one of several alternatives, but its tab cannot be told from the others.'
      const remedy = 'Give each tab a label, and its tag a line of its own.'
      addFlaw(this.#source, cell, { rule: 'foreign', reason, remedy })
    }
    // The page has to show what the stored run would run, and an earlier version may have read the block otherwise.
    if (stored && stored.code !== cell.code) delete fence.data?.transcript
    if (stored)
      Object.assign(cell, { code: stored.code, flaw: stored.flaw, doubt: stored.doubt, promptHost: stored.promptHost })
    place.prose.skip(fence)
    const samples = fence.data?.transcript?.filter(({ isSample }) => isSample).map(({ text }) => `    ${text}`) ?? []
    const step: Step = {
      kind: 'step',
      id: storedStep?.id ?? '',
      title: storedStep?.title ?? '',
      when: storedStep ? storedStep.when : when === 'unsure' ? undefined : when,
      parts: [cell],
      prose: [place.prose.take(), samples.join('').trim() ? `Sample output:\n\n${samples.join('\n')}` : ''],
      place: cell.place,
      headings: this.#headings.flatMap(({ slug, isOffered }) => (place.offered && !isOffered ? [] : slug)),
    }
    fence.data = { ...fence.data, stepgate: cell }
    this.#steps.push({ step, heading: this.#heading, name: info.name })
    ;(place.offered ?? this.#plan.body).push(step)
    const element = elementOf('Step', [fence], step)
    // In an offered section the cell belongs to the section, so the element only holds it and its expectations together.
    if (place.offered) Object.assign(element, { name: null, data: undefined })
    siblings.push(element)
    this.#last = { step, lastCell: cell, element, siblings, place }
  }

  /** The step grows to take in its `expect`, and what stands between the two. */
  #readExpectation(fence: Code, siblings: RootContent[], place: Place): void {
    const last = this.#last
    if (last && last.place !== place) {
      const reason = 'This expect is not in the same tab or section as the cell above it.'
      return this.#source.error(fence, 'stray-expect', reason, 'Put it straight under its cell.')
    }
    addExpectation(fence, last ?? {}, { source: this.#source, prose: place.prose })
    if (!last) return
    const between = last.siblings === siblings ? siblings.splice(siblings.indexOf(last.element) + 1) : []
    childrenOf(last.element).push(...between, fence)
  }
}
