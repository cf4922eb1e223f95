/** The two pages that are not made from a runbook's own text. */
import type { Element } from 'hast'
import { h } from 'hastscript'
import { type Diagnostic, formatPosition } from '../../runbook/source/diagnostic.ts'
import { type Plan, stepsOf } from '../../plan/plan.ts'
import { toHtml } from './render.ts'

export interface Listed {
  link: string
  file: string
  title: string
  description?: string
  /** Missing where the page has not been parsed. */
  steps?: number
  hasPointOfNoReturn?: boolean
  /** The programs that it needs. */
  needs?: string[]
  isBroken?: boolean
}

const TOUR = '/tour/'

export function factsOf({ description, body }: Plan): Pick<Listed, 'description' | 'steps' | 'hasPointOfNoReturn'> {
  const steps = stepsOf(body)
  return { description, steps: steps.length, hasPointOfNoReturn: steps.some(({ irreversible }) => irreversible) }
}

export function libraryHtml(pages: Listed[]): string {
  if (!pages.length) return toHtml([h('p', 'This folder has no .mdx or .md file yet. Add one, and it will show here.')])
  const tour = pages.find(({ link }) => link === TOUR)
  const entries = pages
    .filter((page) => page !== tour)
    .map((page) =>
      h('li', [
        h('p', h('a', { href: page.link }, page.title)),
        page.description ? h('p', page.description) : undefined,
        page.needs?.length ? h('p.sg-note', `Needs ${page.needs.join(', ')}.`) : undefined,
        h(
          'p.sg-note',
          [sizeOf(page), page.hasPointOfNoReturn && 'has a point of no return', page.file].filter(Boolean).join(' · '),
        ),
      ]),
    )
  const welcome =
    tour &&
    h(
      'div.sg-welcome',
      h('a', { href: TOUR }, 'New here? Take the tour'),
      h('div', tour.description),
      h('div.sg-note', sizeOf(tour)),
    )
  return toHtml([...(welcome ? [welcome] : []), ...(entries.length ? [h('ul.sg-library', entries)] : [])])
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

/** For the top of a page in the notebook. */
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
