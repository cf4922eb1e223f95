/** The plan's objects as plain HTML. The `data-` attributes are how a script finds a step, a loop or a part. */
import type { Element, ElementContent } from 'hast'
import { h } from 'hastscript'
import { toString } from 'mdast-util-to-string'
import { visit } from 'unist-util-visit'
import { plural } from '../../expect/output/text.ts'
import { withoutCases } from '../../plan/branches.ts'
import { describeCondition } from '../../plan/condition.ts'
import {
  type Approval,
  type Cell,
  type Contingency,
  type Expectation,
  type Guard,
  type Include,
  type Loop,
  type Plan,
  type PlanNode,
  type Step,
  stepsOf,
} from '../../plan/plan.ts'
import { inWords } from '../../plan/template.ts'
import { listedInputs } from '../../plan/variables.ts'
import { NO_OVERRIDE, POINT_OF_NO_RETURN } from '../../plan/wording.ts'
import { describeCaution, describeLeftOut, listShown } from '../../report/plain.ts'
import { purposeOf } from '../../report/purpose.ts'
import { checklistElement } from './checklist.ts'
import { type CodeBlock, textBlock } from './highlight.ts'
import { inputsElements } from './inputs.ts'
import { codeWithValues, conditionWithValues, templateElement, withValues } from './templates.ts'
import { describeExpectation, describeRequirement, describeRules, describeSteps } from './wording.ts'

export const CALLOUTS = { note: 'Note', tip: 'Tip', caution: 'Caution', danger: 'Danger' }

export function stepAnchor(step: Step): string {
  return `step-${step.id}`
}

/** A step's title has an anchor of its own, because search results and the table of contents lead only to headings. */
export function titleAnchor(step: Step): string {
  return `title-of-${stepAnchor(step)}`
}

function onlyIf(node: PlanNode): Element | string | undefined {
  const when = withoutCases(node)
  return when && conditionWithValues(`Only if ${describeCondition(when)}.`, when)
}

/** A step of plain Markdown has no `depth`: the heading that it is named after stands just above it. */
export function stepElement(step: Step, number: number, depth: number | undefined, body: ElementContent[]): Element {
  const title = [h('span.sg-step-number', `${number}.`), ' ', h('span', { dataTitle: '' }, step.title)]
  return h('sg-step', { id: stepAnchor(step), dataStep: step.id }, [
    h('div.sg-step-head', h(`${depth ? `h${depth}` : 'p'}.sg-step-title`, { id: titleAnchor(step) }, title)),
    step.irreversible ? h('p.sg-no-return', POINT_OF_NO_RETURN) : undefined,
    step.override && h('p.sg-note', NO_OVERRIDE),
    onlyIf(step) && h('p.sg-note', onlyIf(step), ' Otherwise this step is skipped.'),
    step.confirm === undefined
      ? undefined
      : h('p.sg-note', 'Before it changes anything, confirm by typing ', templateElement(step.confirm), '.'),
    ...body,
  ])
}

export function debtElement(owed: Step, number: number): Element {
  const link = h('a', { href: `#${stepAnchor(owed)}` }, `step ${number}`)
  return h('p.sg-note', 'Once this step has changed anything, ', link, ' has to be done, even if you stop early.')
}

export function guardsElements(guards: Guard[], isOwed: boolean): Element[] {
  const links = guards.flatMap(({ id, title }, index) => [
    index ? ', ' : '',
    h('a', { href: `#guard-${id}` }, withValues(title)),
  ])
  return links.length
    ? [h('p.sg-note.sg-guarded', `Before each action${isOwed ? ', unless this step is owed' : ''}: `, links, '.')]
    : []
}

export function loopElement(loop: Loop, numberOf: (step: Step) => number, body: ElementContent[]): Element {
  const numbers = stepsOf(loop.body).map(numberOf)
  const steps = describeSteps(Math.min(...numbers), Math.max(...numbers))
  const sizes = loop.parallel
    ?.split(',')
    .map((size) => size.trim())
    .join(', then ')
  const pace = sizes ? `, in batches of ${sizes} that take each step together.` : ', one at a time.'
  const canary = loop.parallel?.includes(',') ? ' None may be of the first batch.' : ''
  const tolerance = loop.tolerate && `Up to ${loop.tolerate} of the items may fail, and are then set aside.${canary}`
  const rule = [`Repeat ${steps} for each `, h('code', loop.item), ' in ', h('code', loop.of), withValues(pace)]
  const collected = ' is a JSON object from each item to the value that it had for that item.'
  return h('sg-loop', { dataLoop: loop.id }, [
    h('p.sg-loop-head', rule, onlyIf(loop) && ' ', onlyIf(loop)),
    tolerance && h('p.sg-note', withValues(tolerance)),
    ...body,
    h('p.sg-note', 'Go on with the next ', h('code', loop.item), ', until none is left.'),
    ...(loop.collect ?? []).map((name) => h('p.sg-note', 'After the loop, ', h('code', name), collected)),
  ])
}

export function includeElement(include: Include, depth: number, body: ElementContent[]): Element {
  const { id, title, inputs, bindings } = include
  const values = inputs.flatMap(({ name, default: fallback, secret }) => {
    const value = bindings[name] ?? (secret ? undefined : fallback)
    return value === undefined
      ? []
      : [name in bindings ? [codeWithValues(`${name}=${value}`)] : [h('code', `${name}=${value}`), ' unless it is set']]
  })
  const listed = values.flatMap((value, index) => [index ? ', ' : '', ...value])
  return h('sg-include', { dataInclude: id }, [
    h(`h${depth}`, { id: `part-${id.slice(0, -1)}` }, title),
    onlyIf(include) && h('p.sg-note', onlyIf(include), ' Otherwise this part is skipped.'),
    values.length ? h('p.sg-note', 'In this part: ', listed, '.') : undefined,
    ...body,
  ])
}

function languageOf({ lang, with: given }: Cell): string | Element {
  return given ? h('span', `${given.label}, given to `, h('code', given.command)) : lang === 'zx' ? 'zx' : 'bash'
}

/** The cells of a symptom or a rollback are counted apart, so that none is taken for a part of its step. */
export function cellElement(cell: Cell, part: number, blocks: Element[], isContingent = false): Element {
  const [rules, caution] = [describeRules(cell), describeCaution(cell)]
  const change = cell.allowsUnset ? 'May change things' : 'Changes things'
  const effect = cell.evidence ? 'Evidence' : cell.verify ? 'Only checks' : change
  const host = cell.host && h('span', 'on ', h('code', { dataHost: cell.host }, cell.host))
  const position = isContingent ? { dataContingencyPart: part } : { dataPart: part }
  return h('sg-cell', { ...position, dataKind: purposeOf({ cell }), dataLang: cell.lang }, [
    caption(effect, languageOf(cell), host, cell.title, rules && h('span.sg-rules', withValues(rules))),
    ...blocks,
    cell.flaw === undefined ? undefined : h('p.sg-note.sg-flaw', cell.flaw),
    caution ? h('p.sg-note.sg-flaw', caution) : undefined,
  ])
}

export function expectElement(
  expectation: Expectation,
  part: number,
  index: number,
  codeBlock: CodeBlock,
  isContingent = false,
): Element {
  const { mode, body } = expectation
  return h('sg-expect', { [isContingent ? 'dataOfContingencyPart' : 'dataOfPart']: part, dataIndex: index }, [
    caption('Expected', describeExpectation(expectation)),
    mode === 'cel' ? checklistElement(body, codeBlock) : body ? h('pre', codeWithValues(body)) : undefined,
  ])
}

/** Bash that stands in for a block while the reader has chosen to follow the page by hand. */
export function byHandElement(code: string): Element {
  return h('div.sg-by-hand', { dataPagefindIgnore: '' }, textBlock(code))
}

/** Prose in which a run fills in each `${NAME}` that stands in backticks. */
export function proseWithValues(body: ElementContent[]): Element {
  const text = h('div', body)
  visit(text, { tagName: 'code' }, (code: Element) => void Object.assign(code, templateElement(toString(code))))
  return text
}

export function confirmElement(part: number, approval: Approval | undefined, body: ElementContent[]): Element {
  const text = proseWithValues(body)
  const who = approval && `${plural(approval.count, 'signature')} from ${approval.signers}`
  return h('sg-confirm', { dataPart: part }, caption(who ? 'Another person approves' : 'A person confirms', who), text)
}

/** Says which blocks of plain Markdown will not simply run, and why. */
export function leftOutElement(plan: Plan): Element | undefined {
  const sentences = [...(plan.body.length ? [] : ['This page has no steps.']), ...describeLeftOut(plan)].join(' ')
  if (!plan.shown?.length) return plan.body.length && sentences ? h('p.sg-note.sg-left-out', sentences) : undefined
  const reasons = listShown(plan).map((reason) => h('li', reason))
  return h('details.sg-note.sg-left-out', { dataPagefindIgnore: '' }, h('summary', sentences), h('ul', reasons))
}

export function setupElement({ inputs, requires, lock, secrets, env = {}, presets = {} }: Plan): Element {
  const programs = requires.flatMap((each, index) => [index ? ', ' : '', h('code', describeRequirement(each, inputs))])
  const entries = listedInputs({ inputs })
  const assignments = (values: Record<string, string>): (string | Element)[] =>
    Object.entries(values).flatMap(([name, value], index) => [
      index ? ', ' : '',
      h('code', `${name}=${value.replaceAll('\n', ', ')}`),
    ])
  const variables = assignments(env)
  const isEmpty = programs.length + entries.length + variables.length === 0 && !lock && !secrets?.length
  return h('sg-setup', { dataEmpty: isEmpty ? '' : undefined }, [
    h('h2', 'Before you start'),
    programs.length ? h('p', 'You need ', programs, '.') : undefined,
    lock
      ? h('p', 'Only one run at a time may hold the lock ', h('code', lock), '. Others wait their turn.')
      : undefined,
    secrets?.length ? h('p', `Keep what the steps put in ${secrets.join(', ')} secret.`) : undefined,
    ...inputsElements(entries),
    ...Object.entries(presets).map(([name, values]) =>
      h('p.sg-inputs', 'The preset ', h('strong', name), ': ', assignments(values)),
    ),
    variables.length ? h('p', 'Every cell gets ', variables, '.') : undefined,
  ])
}

/** This uses Starlight's markup, so that Starlight's styles apply. */
export function calloutElement(kind: keyof typeof CALLOUTS, title: string, body: ElementContent[]): Element {
  return h(`div.starlight-aside.starlight-aside--${kind}`, { role: 'note' }, [
    h('p.starlight-aside__title', title || CALLOUTS[kind]),
    h('div.starlight-aside__content', body),
  ])
}

export function caption(label: string, ...details: (string | Element | undefined)[]): Element {
  const spans = details.flatMap((text) =>
    text ? [' ', typeof text === 'string' ? templateElement(text, 'span') : text] : [],
  )
  return h('div.sg-caption', h('strong', label), ...spans)
}

/** A symptom or a rollback is folded until it is wanted. A guard is part of the procedure, and stays in view. */
export function contingencyElement(contingency: Contingency, body: ElementContent[]): Element {
  if (contingency.kind === 'guard') {
    const { id, title } = contingency
    const note = 'Try this before each action below, to the end of its runbook, loop or case. If it fails, do not act.'
    return h(
      'sg-guard',
      { id: `guard-${id}`, dataGuard: id },
      folded('Guard', inWords(title), [h('p.sg-note', note), ...body], true),
    )
  }
  if (contingency.kind === 'rollback') {
    const note = 'Only if you abort after this step has changed something. Undo the newest step first.'
    return h('sg-rollback', folded('Rollback', 'How to undo this step', [h('p.sg-note', note), ...body]))
  }
  const { id, title, match, parts, section } = contingency
  if (section) {
    const ending = section === 'rollback' ? ' Once one of its cells has run, the run can only be aborted.' : ''
    const note = h('p.sg-note', `This is not part of the procedure. Use it if a step fails, or you abort.${ending}`)
    return h('sg-symptom', { dataSymptom: id }, folded('If needed', inWords(title), [note, ...body]))
  }
  const notes = [
    match === undefined ? [] : ['You have it if the output matches ', codeWithValues(match), '. '],
    parts.length ? 'Its cells are not part of the procedure, and prove no step.' : [],
  ].flat()
  const note = notes.length ? [h('p.sg-note', notes)] : []
  return h('sg-symptom', { dataSymptom: id }, folded('Symptom', title, [...body, ...note]))
}

function folded(label: string, title: string, body: ElementContent[], open = false): Element {
  return h('details', { open }, [
    h('summary', h('strong', label), ' ', h('span', { dataContingencyTitle: '' }, title)),
    h('div.sg-contingency-body', body),
  ])
}
