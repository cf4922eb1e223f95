import { html, nothing, type TemplateResult } from 'lit-html'
import { isSettled, reachedRepayments } from '../../run/frontier.ts'
import type { Group, RunState, Scope, Slot, StepStatus } from '../../run/state.ts'
import { slotsOf, statusOf } from '../../run/status.ts'
import { slotsIn } from '../../run/tree.ts'
import type { Notebook } from '../notebook/notebook.ts'
import { iconView, wordFor } from './status.ts'
import { numberOf, textAt } from './words.ts'

/** A loop with more passes lists the steps of only the one on show, and gives each other pass one line. */
const MOST_PASSES_SPREAD = 4
/** With more than this, it leaves the other passes to the loop's grid. */
const MOST_PASSES_LISTED = 12
/** A pass has the first of these that any of its steps has. */
const BY_URGENCY: StepStatus[] = [
  'running',
  'unknown',
  'failed',
  'waiting',
  'locked',
  'overridden',
  'attested',
  'passed',
]

export function railView(notebook: Notebook, state: RunState): TemplateResult {
  const slots = slotsOf(state)
  const repayments = reachedRepayments(state)
  const done = slots.filter(isSettled).length
  return html`<div class="sg-rail">
    <p class="sg-rail-head"><strong>Steps</strong> ${notebook.link ? `${done} of ${slots.length} done` : nothing}</p>
    ${scopeView(notebook, state, state.root)}
    ${
      repayments.length
        ? html`<p class="sg-rail-head"><strong>Still owed</strong></p>
            ${scopeView(notebook, state, { children: repayments })}`
        : nothing
    }
  </div>`
}

export function statusOfAll(state: RunState, nodes: Scope['children']): StepStatus {
  const statuses = nodes.flatMap(slotsIn).map((slot) => statusOf(state, slot))
  return BY_URGENCY.find((status) => statuses.includes(status)) ?? 'skipped'
}

function scopeView(notebook: Notebook, state: RunState, { children }: Pick<Scope, 'children'>): TemplateResult {
  const entries = children.map((child) =>
    child.kind === 'slot' ? slotView(notebook, state, child) : groupView(notebook, state, child),
  )
  return html`<ol>
    ${entries}
  </ol>`
}

function slotView(notebook: Notebook, state: RunState, slot: Slot): TemplateResult {
  const label = `${numberOf(state, slot)}. ${textAt(state, slot, slot.step.title)}${slot.step.irreversible ? ' (irreversible)' : ''}`
  return html`<li data-slot=${slot.key}>
    ${rowView(notebook, slot, label, statusOf(state, slot), slot === notebook.current && !state.isAborted)}
  </li>`
}

function groupView(notebook: Notebook, state: RunState, group: Group): TemplateResult[] {
  const { passes, node } = group
  if (node.kind === 'include') {
    return passes.map(
      (pass) =>
        html`<li class="sg-rail-pass">
          <p>${node.title}</p>
          ${scopeView(notebook, state, pass)}
        </li>`,
    )
  }
  if (!passes.length) return [html`<li class="sg-rail-pass"><p>No ${node.item}: the list is empty</p></li>`]
  const shown = notebook.passes.passOf(group)
  return passes.flatMap((pass, index) => {
    if (passes.length > MOST_PASSES_LISTED && pass !== shown) return []
    const first = pass.children.flatMap(slotsIn)[0]
    const label = pass.item === undefined ? `For each ${node.item}` : `${pass.item} (${index + 1} of ${passes.length})`
    const isSpread = passes.length <= MOST_PASSES_SPREAD || index === group.cursor || pass === shown
    return html`<li class="sg-rail-pass">
      ${
        isSpread || !first
          ? html`<p>${label}</p>
              ${scopeView(notebook, state, pass)}`
          : rowView(notebook, first, label, statusOfAll(state, pass.children), false)
      }
    </li>`
  })
}

function rowView(
  notebook: Notebook,
  slot: Slot,
  label: string,
  status: StepStatus,
  isCurrent: boolean,
): TemplateResult {
  const shown = notebook.link ? status : 'locked'
  return html`<button
    type="button"
    data-status=${shown}
    aria-current=${isCurrent && notebook.link ? 'step' : 'false'}
    @click=${() => notebook.goTo(slot)}
  >
    ${iconView(shown)}<span>${label}</span> <small>${wordFor(shown)}</small>
  </button>`
}
