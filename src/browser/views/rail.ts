import { html, nothing, type TemplateResult } from 'lit-html'
import { casesAround } from '../../plan/branches.ts'
import { inWords } from '../../plan/template.ts'
import { capitalise } from '../../plan/wording.ts'
import { lookOf } from '../../report/looks.ts'
import { runStanding, standingOf, standingOfAll } from '../../run/progress/standing.ts'
import { isSettled, reachedRepayments, stepRunsOf } from '../../run/progress/status.ts'
import { textAt } from '../../run/state/lookup.ts'
import type { Group, RunState, Scope, Standing, StepRun } from '../../run/state/state.ts'
import { stepRunsIn } from '../../run/state/tree.ts'
import type { RunPage } from './run-page.ts'
import { iconView } from './status.ts'
import { lookupAt } from './values.ts'
import { numberOf } from '../../report/place.ts'

/** A loop with more passes lists the steps of only the one on show, and gives each other pass one line. */
const MOST_PASSES_SPREAD = 4
/** A loop with more passes than this lists only the one on show, and leaves the others to its grid. */
const MOST_PASSES_LISTED = 12

export function railView(page: RunPage, state: RunState): TemplateResult {
  const stepRuns = stepRunsOf(state).filter((stepRun) => isOnTheWay(state, stepRun))
  const done = stepRuns.filter(isSettled).length
  const progress = state.isAborting ? capitalise(runStanding(state)) : `${done} of ${stepRuns.length} done`
  return html`<div class="sg-rail">
    <p class="sg-rail-head"><strong>Steps</strong> ${page.link ? progress : nothing}</p>
    ${scopeView(page, state, state.root)} ${repaymentsView(page, state)}
  </div>`
}

function isOnTheWay(state: RunState, node: StepRun | Group): boolean {
  const stepRuns = stepRunsIn(node)
  return !stepRuns.length || stepRuns.some((stepRun) => standingOf(state, stepRun) !== 'not taken')
}

function repaymentsView(page: RunPage, state: RunState): unknown {
  const children = reachedRepayments(state)
  if (!children.length) return nothing
  return html`<p class="sg-rail-head"><strong>Still owed</strong></p>
    ${scopeView(page, state, { children })}`
}

function scopeView(page: RunPage, state: RunState, { children }: Pick<Scope, 'children'>): TemplateResult {
  const caseOf = (node?: StepRun | Group): string | undefined =>
    node && casesAround(node.kind === 'group' ? node.node : node.step).at(-1)?.title
  const listed = children.filter((child) => isOnTheWay(state, child))
  const entries = listed.map((child, index) => {
    const title = caseOf(child)
    const label = title === undefined ? 'In any case' : inWords(title, lookupAt(state, child))
    return [
      title === caseOf(listed[index - 1]) ? nothing : html`<li class="sg-rail-pass"><p>${label}</p></li>`,
      child.kind === 'step-run' ? stepRunView(page, state, child) : groupView(page, state, child),
    ]
  })
  return html`<ol>
    ${entries}
  </ol>`
}

function stepRunView(page: RunPage, state: RunState, stepRun: StepRun): TemplateResult {
  const label = `${numberOf(state, stepRun)}. ${textAt(state, stepRun, stepRun.step.title)}${stepRun.step.irreversible ? ' (irreversible)' : ''}`
  return html`<li data-key=${stepRun.key}>
    ${rowView(page, stepRun, label, standingOf(state, stepRun), stepRun === page.current && !state.isAborted)}
  </li>`
}

function groupView(page: RunPage, state: RunState, group: Group): TemplateResult[] {
  const { passes, node } = group
  const spreadView = (label: string, pass: Scope): TemplateResult =>
    html`<li class="sg-rail-pass">
      <p>${label}</p>
      ${scopeView(page, state, pass)}
    </li>`
  if (node.kind === 'include') return passes.map((pass) => spreadView(node.title, pass))
  if (!passes.length) return [html`<li class="sg-rail-pass"><p>No ${node.item}: the list is empty</p></li>`]
  const shown = page.passes.passOf(group)
  return passes.flatMap((pass, index) => {
    if (passes.length > MOST_PASSES_LISTED && pass !== shown) return []
    const first = pass.children.flatMap(stepRunsIn)[0]
    const label = pass.item === undefined ? `For each ${node.item}` : `${pass.item} (${index + 1} of ${passes.length})`
    const isSpread = passes.length <= MOST_PASSES_SPREAD || index === group.cursor || pass === shown
    if (isSpread || !first) return spreadView(label, pass)
    return html`<li class="sg-rail-pass">
      ${rowView(page, first, label, standingOfAll(state, pass.children), false)}
    </li>`
  })
}

function rowView(
  page: RunPage,
  stepRun: StepRun,
  label: string,
  standing: Standing,
  isCurrent: boolean,
): TemplateResult {
  const shown = page.link ? standing : 'locked'
  return html`<button
    type="button"
    data-status=${lookOf(shown)}
    aria-current=${isCurrent && page.link ? 'step' : 'false'}
    @click=${() => page.goTo(stepRun)}
  >
    ${iconView(shown)}<span>${label}</span> <small>${capitalise(shown)}</small>
  </button>`
}

/** Scrolls the sidebar, but not the page, to the current step whenever that step changes. */
export function revealCurrentStep(rail: HTMLElement): void {
  const row = rail.querySelector('[aria-current="step"]')
  const key = row?.parentElement?.dataset.key
  const pane = rail.closest('.sidebar-pane')
  if (!row || !pane?.clientHeight || rail.dataset.revealed === key) return
  rail.dataset.revealed = key
  const [top, { height }] = [
    row.getBoundingClientRect().top - pane.getBoundingClientRect().top,
    row.getBoundingClientRect(),
  ]
  if (top < 0 || top + 2 * height > pane.clientHeight) pane.scrollTop += top - pane.clientHeight / 3
}
