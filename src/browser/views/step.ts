import { html, nothing, type TemplateResult } from 'lit-html'
import type { RunState, Slot, StepStatus } from '../../run/state/state.ts'
import { itemsOfSlot, statusOf } from '../../run/progress/status.ts'
import type { RunPage } from './run-page.ts'
import { statusView } from './status.ts'
import { nameOf, numberOf } from './words.ts'

export function stepStatusView(status: StepStatus, slot: Slot | undefined): TemplateResult {
  const items = slot ? itemsOfSlot(slot) : []
  return html`${items.map((item) => html`<code class="sg-item">${item}</code>`)}${statusView(status)}`
}

/** Why the step stands as it does. A failure is explained where it happened, in its panel. */
export function stepNoteView(page: RunPage, state: RunState, slot: Slot | undefined): unknown {
  const note = (text: string): TemplateResult => html`<p class="sg-note sg-step-note">${text}</p>`
  const { current } = page
  if (!slot) return note('Its loop has no items.')
  if (state.isAborted && statusOf(state, slot) === 'locked') return note('Not reached: the run was aborted.')
  if (current && statusOf(state, slot) === 'locked') {
    return note(`Waits for step ${numberOf(state, current)}: ${nameOf(state, current)}.`)
  }
  if (slot.phase === 'overridden') return note(`Overridden: ${slot.message}`)
  return slot.phase === 'skipped' && slot.message ? note(slot.message) : nothing
}
