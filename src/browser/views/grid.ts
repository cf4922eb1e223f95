import { html, nothing, type TemplateResult } from 'lit-html'
import type { Group, RunState, Scope, StepRun } from '../../run/state/state.ts'
import { isInBatch, scopesAround, stepRunsIn } from '../../run/state/tree.ts'
import { stepsOf, type PlanNode } from '../../plan/plan.ts'
import { capitalise } from '../../plan/wording.ts'
import { standingOfAll } from '../../run/progress/standing.ts'
import { describeSteps } from '../../site/article/wording.ts'
import { itemOf } from '../../report/place.ts'
import { attentionsOf, type Attention } from './attention.ts'
import { batchesView } from './batches.ts'
import type { RunPage } from './run-page.ts'
import { iconView, statusView } from './status.ts'

const ARROWS: Record<string, 'previousElementSibling' | 'nextElementSibling'> = {
  ArrowUp: 'previousElementSibling',
  ArrowDown: 'nextElementSibling',
}

/** A table of a loop's items against its steps. A click shows that item's output and verdicts in the steps below. */
export function gridView(page: RunPage, state: RunState, group: Group): unknown {
  const { passes, node } = group
  const shown = page.passes.passOf(group)
  if (shown?.item === undefined || node.kind !== 'loop') return batchesView(state, group)
  const counts = Map.groupBy(passes, (pass) => standingOfAll(state, pass.children))
  const steps = stepsOf(state.created.plan.body)
  const headings = node.body.map((child: PlanNode) => {
    const numbers = stepsOf([child]).map((step) => steps.indexOf(step) + 1)
    return describeSteps(Math.min(...numbers), Math.max(...numbers))
  })
  const attentions = attentionsOf(page, state).filter(
    ({ stepRun }) => isInBatch(stepRun) && scopesAround(stepRun).some((scope) => scope.group === group),
  )
  return html`<p class="sg-note sg-grid-counts">
      ${[...counts].map(([standing, { length }]) => html`<span>${iconView(standing)}${length} ${standing}</span>`)}
      <span>Below: <code>${shown.item}</code></span>
    </p>
    ${attentionsView(page, attentions)}
    <div class="sg-grid not-content" @keydown=${moveByArrow}>
      <table aria-label="Each ${node.item}, by step">
        <thead>
          <tr>
            <th scope="col">${node.item}</th>
            ${group.isParallel ? html`<th scope="col">Batch</th>` : nothing}
            ${headings.map((heading) => html`<th scope="col">${heading}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${passes.map((pass) => rowView(page, state, pass, pass === shown, headings, attentions))}
        </tbody>
      </table>
    </div>`
}

/** The grid shows only some of its rows at a time, so the items that need a person are listed above it. */
function attentionsView(page: RunPage, attentions: Attention[]): unknown {
  if (!attentions.length) return nothing
  const entries = attentions.map(
    ({ stepRun, icon, word, text }) =>
      html`<li>
        <button type="button" @click=${() => page.goTo(stepRun)}>
          <code>${itemOf(stepRun)}</code>${statusView(icon, word)}<span class="sg-attention-text">${text}</span>
        </button>
      </li>`,
  )
  return html`<ul class="sg-attentions" aria-label="Items that need you">
    ${entries}
  </ul>`
}

function rowView(
  page: RunPage,
  state: RunState,
  pass: Scope,
  isShown: boolean,
  headings: string[],
  attentions: Attention[],
): TemplateResult {
  const cell = (child: StepRun | Group, index: number): TemplateResult => {
    const stepRuns = stepRunsIn(child)
    const attention = attentions.find(({ stepRun }) => stepRuns.includes(stepRun))
    const standing = attention?.icon ?? standingOfAll(state, [child])
    const word = attention?.word ?? capitalise(standing)
    const first = attention?.stepRun ?? stepRuns[0]
    // One row is in the tab order, and the arrows reach the others.
    return html`<td>
      <button
        type="button"
        tabindex=${isShown ? 0 : -1}
        aria-label="${pass.item}, ${headings[index]}: ${word}"
        @click=${() => first && page.goTo(first)}
      >
        ${iconView(standing)}<span>${word}</span>
      </button>
    </td>`
  }
  return html`<tr aria-current=${isShown ? 'true' : 'false'}>
    <th scope="row">${pass.item}</th>
    ${pass.group?.isParallel ? html`<td class="sg-grid-batch">${(pass.round ?? 0) + 1}</td>` : nothing}
    ${pass.children.map(cell)}
  </tr>`
}

function moveByArrow(event: KeyboardEvent): void {
  const way = ARROWS[event.key]
  const cell = (event.target as Element).closest('td')
  if (!way || !cell) return
  event.preventDefault()
  cell.parentElement?.[way]?.children[cell.cellIndex]?.querySelector('button')?.focus()
}

/** Scrolls each grid, but not the page, to the row of the item on show whenever that item changes. */
export function revealShownRows(host: HTMLElement): void {
  for (const grid of host.querySelectorAll<HTMLElement>('.sg-grid')) {
    const row = grid.querySelector<HTMLTableRowElement>('[aria-current="true"]')
    if (!row || grid.dataset.row === String(row.rowIndex)) continue
    grid.dataset.row = String(row.rowIndex)
    if (!grid.contains(document.activeElement)) grid.scrollTop = row.offsetTop - grid.clientHeight / 3
  }
}
