// Makes a runbook with steps from plain Markdown.
import { slug } from 'github-slugger'
import type { Code, Nodes, RootContent } from 'mdast'
import { toString } from 'mdast-util-to-string'
import type { LintMachine } from '../lint/code/linted-file.ts'
import { lint } from '../lint/lint.ts'
import { stepsOwning, offeredSections, offeredSteps } from '../plan/plain.ts'
import { type Cell, cellsOf, isAction, type Step, stepsOf, type Symptom } from '../plan/plan.ts'
import { literal } from '../plan/template.ts'
import { describeCaution } from '../report/plain.ts'
import { fence } from '../runbook/fences/write.ts'
import type { ParsedRunbook } from '../runbook/parse.ts'
import type { Diagnostic } from '../runbook/source/diagnostic.ts'
import { alertIn } from '../runbook/syntax/alerts.ts'
import { plannedOf, childrenOf, nodesOf } from '../runbook/syntax/tree.ts'
import { type Alternatives, alternativesIn } from './alternatives.ts'
import { cautionOf, cellFence, proposedCheck, sentence, whenOf } from './cell.ts'
import { changeOf } from './changes.ts'
import { settleDoubts } from './doubts.ts'
import { canBeEvidence } from './evidence.ts'
import { frontMatterOf, namesFor } from './front-matter.ts'
import { sectionsOf, stepsIn } from './outline.ts'
import { noteOf, proseOf, strong, tag, titleOf } from './prose.ts'

export interface Conversion {
  text: string
  /** The lines of the source whose blocks the author has to look at. */
  toDecide: number[]
  /** The lines of the source at which a set of alternatives begins. */
  choices: number[]
  /** What lint still refuses in the result. */
  errors: Diagnostic[]
}

const MOST_ID_WORDS = 8
const SAMPLE_LABELS = /^(text|txt|plain|plaintext|output|console|json|)$/

/**
 * @param runbook What `source` was parsed into. The doubts that a `<Choose>` settles are taken off its cells.
 * @param file The source's path, from which links and imports are found.
 */
export function convert(runbook: ParsedRunbook, source: string, file: string, machine: LintMachine): Conversion {
  const errorsIn = (path: string, read: LintMachine['read']): Diagnostic[] =>
    lint([path], { ...machine, read }).diagnostics.filter(({ severity }) => severity === 'error')
  const converter = new Converter(runbook)
  settleDoubts(runbook.tree, [...converter.choices.values()], source, file)
  const target = `${file}.mdx`
  // A cell that lint refuses would keep the whole runbook from running, so each is tried alone first.
  for (const cell of cellsOf(runbook.plan)) {
    const alone = tag('Step', { title: 'Alone' }, [cellFence(cell, new Map())])
    const problem = cell.flaw ?? errorsIn(target, () => alone)[0]?.reason
    if (problem) converter.unfit.set(cell, problem)
  }
  const text = converter.write()
  const undecided = cellsOf(runbook.plan).filter((cell) => converter.unfit.has(cell) || describeCaution(cell))
  const choices = [...converter.choices.keys()].map(({ position }) => position?.start.line ?? 1)
  return { text, choices, toDecide: undecided.map(({ place }) => place.line), errors: errorsIn(target, () => text) }
}

function holdsCell(node: Nodes): boolean {
  return [...nodesOf(node)].some(plannedOf)
}

/** Makes an id from the first words of a title, and adds it to those that are taken. */
function freeId(title: string, fallback: string, taken: Set<string>): string {
  const words = title
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.filter((word) => !/^(the|is|are)$/.test(word))
  const stem = words?.slice(0, MOST_ID_WORDS).join('-') || fallback
  let id = stem
  for (let count = 2; taken.has(id); count++) id = `${stem}-${count}`
  taken.add(id)
  return id
}

class Converter {
  /** The cells that cannot run as they are written, and why. */
  readonly unfit = new Map<Cell, string>()
  /** Each set of alternatives, by its first heading. */
  readonly choices = new Map<Nodes, Alternatives>()
  readonly #inCases: Set<Step>
  readonly #inDiagnosis: Step[]
  readonly #ids: Set<string>
  readonly #runbook: ParsedRunbook
  readonly #names: Map<string, string>
  #rollback?: { section: Symptom; owner: Step; node: Nodes }

  constructor(runbook: ParsedRunbook) {
    this.#runbook = runbook
    const sections = sectionsOf(runbook.tree)
    const found = sections.flatMap((section) => alternativesIn(section) ?? [])
    for (const each of found) if (each.cases[0]?.heading) this.choices.set(each.cases[0].heading, each)
    this.#inCases = new Set(found.flatMap(({ cases }) => cases).flatMap(({ nodes }) => stepsIn(nodes)))
    this.#inDiagnosis = sections.flatMap(({ purpose, opening }) => (purpose === 'diagnosis' ? stepsIn(opening) : []))
    this.#ids = new Set(stepsOf(runbook.plan.body).map(({ id }) => id))
    this.#names = namesFor(
      runbook.plan,
      cellsOf(runbook.plan)
        .map(({ code }) => code)
        .join('\n'),
    )
  }

  write(): string {
    const { plan, tree } = this.#runbook
    this.#findRollback()
    const title = tree.children.find(
      (node) => node.type === 'heading' && node.depth === 1 && toString(node) === plan.title,
    )
    const blocks = this.#blocksOf(tree.children.filter((node) => node !== title))
    return `${[frontMatterOf(plan, this.#names, this.#inCases), ...blocks].filter(Boolean).join('\n\n')}\n`
  }

  /** A `<Rollback>` runs as a whole, so only a lone section with nothing to decide becomes one. Any other is a symptom. */
  #findRollback(): void {
    const { plan, tree } = this.#runbook
    const [section, another] = offeredSections(plan).filter((each) => each.section === 'rollback')
    const isSimple = (step: Step): boolean =>
      !step.when &&
      !this.#inCases.has(step) &&
      (step.parts as Cell[]).every((cell) => !this.unfit.has(cell) && !describeCaution(cell))
    // On the first step that changes something, it is offered whenever there is anything to undo, and only then.
    const first = (section ? stepsOwning(plan, section) : []).find(
      (step) => step.parts.some(isAction) && changeOf(step) !== 'looks',
    )
    const owner = first && isSimple(first) && changeOf(first) === 'changes' ? first : undefined
    const node = [...nodesOf(tree)].find((each) => plannedOf(each) === section)
    // "Rollback of the database" undoes a step that only its author can name.
    const isOfOnePart = /\b(of|for)\b|^roll\w* back (?!the (change|up))/i.test(section?.title ?? '')
    if (section?.steps?.every(isSimple) && !isOfOnePart && !another && owner && node)
      this.#rollback = { section, owner, node }
  }

  /** A step can stand only at the top level, so a list, a quote or a tab that holds one is opened up. */
  #blocksOf(nodes: RootContent[]): string[] {
    let resumesAt = 0
    return nodes.flatMap((node, index) => {
      if (index < resumesAt) return []
      const choice = this.choices.get(node)
      if (choice) {
        resumesAt = index + choice.cases.reduce((count, each) => count + 1 + each.nodes.length, 0)
        return this.#chooseOf(choice)
      }
      const planned = plannedOf(node)
      if (node.type === 'paragraph' && node.data?.directiveLabel) return proseOf([strong(toString(node))])
      if (!holdsCell(node)) return proseOf([node])
      if (node.type === 'code') return this.#fenceOf(node)
      if (planned && 'kind' in planned && planned.kind === 'step')
        return this.#stepOf(node, planned, nodes.slice(index + 1))
      if (planned && 'kind' in planned && planned.kind === 'trouble') return this.#sectionOf(node, planned)
      const alert = node.type === 'blockquote' && alertIn(node)
      if (alert) return this.#alertOf(alert.name, alert.rest.children)
      if (node.type !== 'list') return this.#blocksOf([...titleOf(node), ...childrenOf(node)])
      return node.children.flatMap(({ children: [first, ...rest] }, position) => {
        const marker = { type: 'text' as const, value: node.ordered ? `(${(node.start ?? 1) + position}) ` : '• ' }
        const head = first?.type === 'paragraph' ? { ...first, children: [marker, ...first.children] } : first
        return this.#blocksOf(head ? [head, ...rest] : [])
      })
    })
  }

  #chooseOf({ title, cases, isConditional }: Alternatives): string {
    const id = freeId(title, 'way', this.#ids)
    const caseIds = new Set(['otherwise'])
    const links = [...nodesOf(this.#runbook.tree)].flatMap((node) => ('url' in node ? node.url : []))
    const written = cases.map((each) => {
      const attributes = {
        id: freeId(/if$/i.test(each.label) ? each.title.slice(each.label.length) : each.label, 'case', caseIds),
        title: literal(each.title),
      }
      // The case's title takes the heading's place, unless a link leads to that.
      const heading = each.heading && links.includes(`#${slug(each.title)}`) ? proseOf([each.heading]) : ''
      const blocks = [heading, ...this.#blocksOf(each.nodes)]
      if (stepsIn(each.nodes).length || each.nodes.some((node) => this.choices.has(node)))
        return tag('Case', attributes, blocks)
      // A remedy that has no commands must not pass by being chosen.
      const byHand = { id: freeId(`${attributes.id} by hand`, 'by-hand', this.#ids), title: 'Do this by hand' }
      return tag('Case', attributes, [...blocks, tag('Step', byHand, ['<Confirm>This has been done.</Confirm>'])])
    })
    const none = isConditional ? tag('Otherwise', { title: 'None of these' }, []) : ''
    return tag('Choose', { id, title: isConditional ? 'Which of these applies?' : 'Which way will you take?' }, [
      ...written,
      none,
    ])
  }

  #isEvidence(cell: Cell): boolean {
    const step = this.#inDiagnosis.find(({ parts }) => parts.includes(cell))
    return step !== undefined && !this.unfit.has(cell) && !describeCaution(cell) && canBeEvidence(step)
  }

  /** The text before an alert's first step stays a note. With no such text, the note still says that care is needed. */
  #alertOf(name: string, children: RootContent[]): string[] {
    const first = children.findIndex(holdsCell)
    const text = first ? children.slice(0, first) : [strong('This is about the next step.')]
    return [proseOf([noteOf(name, text)]), ...this.#blocksOf(children.slice(first))]
  }

  #stepOf(node: RootContent, step: Step, following: RootContent[]): string {
    const [cell] = step.parts as [Cell]
    const isUnfit = this.unfit.has(cell)
    const printed = childrenOf(node).flatMap((child) => (child.type === 'code' ? (child.data?.transcript ?? []) : []))
    const own = printed.flatMap(({ text, isSample }) => (isSample ? text : [])).join('\n')
    const next = following.slice(0, 2).find((each) => each.type !== 'paragraph')
    const sample = own.trim() ? own : next?.type === 'code' && SAMPLE_LABELS.test(next.lang ?? '') ? next.value : ''
    const rollback =
      this.#rollback?.owner === step ? tag('Rollback', {}, this.#blocksOf(childrenOf(this.#rollback.node))) : ''
    return tag('Step', { id: step.id, title: step.title, when: whenOf(step.when) }, [
      isUnfit ? '' : cautionOf(cell),
      ...this.#blocksOf(childrenOf(node)),
      isUnfit ? '<Confirm>This has been done by hand, or is not needed.</Confirm>' : '',
      isUnfit || cell.expectations.length || this.#isEvidence(cell) ? '' : proposedCheck(sample),
      rollback,
    ])
  }

  #sectionOf(node: RootContent, section: Symptom): string {
    const owner = this.#rollback?.section === section ? this.#rollback.owner : undefined
    if (owner)
      return sentence(`This is the rollback of the step “${owner.title}”. It is offered when the run is aborted.`)
    return tag('Trouble', { title: section.title }, this.#blocksOf(childrenOf(node)))
  }

  #fenceOf(node: Code): string[] {
    const planned = plannedOf(node)
    if (planned && 'mode' in planned) {
      const isIdle = [...this.unfit.keys()].some(({ expectations }) => expectations.includes(planned))
      return [fence(isIdle ? 'text' : `expect ${node.meta ?? ''}`.trim(), node.value)]
    }
    const cell = planned as Cell
    const problem = this.unfit.get(cell)
    if (problem)
      return [
        sentence(`This block is only shown, because it cannot run as it is written. ${problem}`),
        fence('sh norun', node.value),
      ]
    const isOffered = offeredSteps(this.#runbook.plan).some(({ parts }) => parts.includes(cell))
    const samples = node.data?.transcript
      ?.flatMap(({ text, isSample }) => (isSample ? text : []))
      .join('\n')
      .replace(/^\n+|\s+$/g, '')
    return [
      isOffered && describeCaution(cell) ? proseOf([strong(describeCaution(cell))]) : '',
      cellFence({ ...cell, evidence: this.#isEvidence(cell) }, this.#names),
      samples ? fence('text title="Sample output"', samples) : '',
    ]
  }
}
