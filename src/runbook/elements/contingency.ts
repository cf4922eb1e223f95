// Reads <Trouble> and <Rollback>: cells that stand beside the steps, and run only on request.
import { slug } from 'github-slugger'
import { symptomPattern } from '../../expect/symptom.ts'
import { readAttributes } from './attributes.ts'
import type { Contingency, Part, Rollback, Symptom } from '../../plan/plan.ts'
import { Prose } from '../source/prose.ts'
import type { Scope } from './scope.ts'
import { startOf } from '../source/source.ts'
import type { Element } from '../syntax/tree.ts'

export function readCells(element: Element, contingency: Contingency, scope: Scope): void {
  const { source, barsParts, open } = scope
  const name = `<${element.name}>`
  if (barsParts || open?.isContingency) {
    const reason = `Expected ${name} in a step${contingency.kind === 'trouble' ? ' or at the top level' : ''}, but found it inside ${barsParts ?? scope.barsSteps}.`
    source.error(element, 'misplaced', reason, 'Close what is around it first.')
  }
  element.data = { ...element.data, stepgate: contingency }
  scope.prose.skip(element)
  const prose = new Prose(source.text, startOf(element))
  const holder = { parts: [] as Part[], prose: contingency.prose }
  prose.skipOpeningTag(element)
  scope.readChildren(element, { ...scope, prose, open: { step: holder, isContingency: true }, barsSteps: name })
  prose.skipClosingTag(element)
  contingency.prose.push(prose.take())
  for (const part of holder.parts) {
    if (part.kind === 'cell' && !part.keep) contingency.parts.push(part)
    else {
      const what = part.kind === 'cell' ? 'A kept baseline' : '<Confirm>'
      const reason = `${what} belongs to a step, and cannot be inside ${name}.`
      source.error(part.place, 'misplaced', reason, 'Remove it, or move it out.')
    }
  }
}

export function readSymptom(element: Element, scope: Scope): void {
  const { source, ids, open } = scope
  const attributes = readAttributes(source, element, ['title', 'match'])
  const [title = '', match] = [attributes.get('title')?.value, attributes.get('match')]
  if (!title) {
    const reason = 'Expected a title on <Trouble>, but found none.'
    source.error(element, 'attribute', reason, 'Name the symptom with title="…".')
  }
  try {
    if (match) symptomPattern(match.value, () => 'value')
  } catch (error) {
    source.error(match?.place ?? element, 'attribute', `${(error as Error).message}.`, 'Write a JavaScript pattern.')
  }
  const base = slug(title) || 'trouble'
  let id = base
  for (let count = 2; ids.has(`trouble:${id}`); count++) id = `${base}-${count}`
  const place = source.place(element)
  const symptom: Symptom = { kind: 'trouble', id, title, match: match?.value, parts: [], prose: [], place }
  ids.set(`trouble:${id}`, place)
  const owner = open?.step ?? scope.whole
  owner.troubles = [...(owner.troubles ?? []), symptom]
  readCells(element, symptom, scope)
}

export function readRollback(element: Element, scope: Scope): void {
  const { source, open } = scope
  readAttributes(source, element, [])
  const rollback: Rollback = { kind: 'rollback', parts: [], prose: [], place: source.place(element) }
  const refuse = (reason: string, remedy: string): void => source.error(element, 'misplaced', reason, remedy)
  if (!open)
    refuse('Expected <Rollback> in the step that it undoes, but found it outside any.', 'Move it above </Step>.')
  else if (open.step.rollback) refuse('This step has a <Rollback> already.', 'Put all the cells in one.')
  else open.step.rollback = rollback
  readCells(element, rollback, scope)
  if (!rollback.parts.length) {
    const reason = 'Expected a cell in this <Rollback>, but found none.'
    source.error(element, 'empty-step', reason, 'Add an sh or zx fence, or write it as prose.')
  }
}
