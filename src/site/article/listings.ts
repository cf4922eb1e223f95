/** Makes the HTML that is not a runbook's own text: the list of runbooks, and a file's errors and warnings. */
import type { Element } from 'hast'
import { h } from 'hastscript'
import { type Diagnostic, formatPosition } from '../../runbook/source/diagnostic.ts'
import { type Plan, stepsOf } from '../../plan/plan.ts'
import { inWords } from '../../plan/template.ts'
import { proceduresOf, type Including } from '../contract/procedures.ts'
import { toHtml } from './render.ts'

export interface Listed extends Including {
  link: string
  title: string
  description?: string
  /** This is absent if the page has not been parsed. */
  steps?: number
  hasPointOfNoReturn?: boolean
  /** The programs that the runbook needs. */
  needs?: string[]
  isBroken?: boolean
}

const TOUR = /^tour(\/index)?\.mdx?$/

export function factsOf({ description, body }: Plan): Pick<Listed, 'description' | 'steps' | 'hasPointOfNoReturn'> {
  const steps = stepsOf(body)
  return { description, steps: steps.length, hasPointOfNoReturn: steps.some(({ irreversible }) => irreversible) }
}

export function libraryHtml(pages: Listed[]): string {
  if (!pages.length) return toHtml([h('p', 'This folder has no .mdx or .md file yet. Add one, and it will show here.')])
  const tour = pages.find(({ file }) => TOUR.test(file))
  const entries = [...proceduresOf(pages.filter((page) => page !== tour))].map(entryElement)
  return toHtml([...(tour ? [welcomeElement(tour)] : []), ...(entries.length ? [h('ul.sg-library', entries)] : [])])
}

function entryElement([page, parts]: [Listed, Listed[]]): Element {
  return h('li', [
    h('p', h('a', { href: page.link }, inWords(page.title))),
    page.description ? h('p', inWords(page.description)) : undefined,
    page.needs?.length ? h('p.sg-note', `Needs ${page.needs.join(', ')}.`) : undefined,
    h('p.sg-note', describeFacts(page, page.file)),
    parts.length ? partsElement(parts) : undefined,
  ])
}

function partsElement(parts: Listed[]): Element {
  const entries = parts.map((part) =>
    h('li', h('a', { href: part.link }, inWords(part.title)), ' ', h('span.sg-note', describeFacts(part))),
  )
  return h('div.sg-parts', h('p.sg-note', parts.length === 1 ? 'Its part:' : 'Its parts:'), h('ul', entries))
}

function describeFacts(page: Listed, file?: string): string {
  return [sizeOf(page), page.hasPointOfNoReturn && 'has a point of no return', file].filter(Boolean).join(' · ')
}

function welcomeElement(tour: Listed): Element {
  const link = h('a', { href: tour.link }, 'New here? Take the tour')
  return h('div.sg-welcome', link, h('div', tour.description), h('div.sg-note', sizeOf(tour)))
}

function sizeOf({ steps, isBroken }: Listed): string {
  if (isBroken) return 'Has errors'
  if (steps === undefined) return ''
  return steps ? `${steps} ${steps === 1 ? 'step' : 'steps'}` : 'Prose'
}

export function diagnosticsHtml(diagnostics: Diagnostic[]): string {
  return toHtml([
    h('p', 'This file has mistakes, so none of it can run. The page refreshes when you save it.'),
    listOf(diagnostics),
  ])
}

/** The notebook shows these warnings at the top of a page. */
export function warningsHtml(warnings: Diagnostic[]): string {
  if (!warnings.length) return ''
  const count = warnings.length === 1 ? 'a warning' : `${warnings.length} warnings`
  return toHtml([h('details.sg-warnings', h('summary', `This file has ${count}`), listOf(warnings))])
}

function listOf(diagnostics: Diagnostic[]): Element {
  const entries = diagnostics.map(({ place, severity, reason, remedy }) =>
    h('li', h('p', h('code', formatPosition(place)), ` ${severity}: `, h('strong', reason)), h('p', remedy)),
  )
  return h('ul.sg-diagnostics', entries)
}
