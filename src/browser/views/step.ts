import { html, nothing, type TemplateResult } from 'lit-html'
import type { RunState, StepRun, StepStatus } from '../../run/state/state.ts'
import { itemsAround, statusOf } from '../../run/progress/status.ts'
import type { RunPage } from './run-page.ts'
import { statusView } from './status.ts'
import { nameOf, numberOf } from './words.ts'

export function stepStatusView(status: StepStatus, stepRun: StepRun | undefined): TemplateResult {
  const items = stepRun ? itemsAround(stepRun) : []
  return html`${items.map((item) => html`<code class="sg-item">${item}</code>`)}${statusView(status)}`
}

/** Why the step stands as it does. A failure is explained where it happened, in its panel. */
export function stepNoteView(page: RunPage, state: RunState, stepRun: StepRun | undefined): unknown {
  const note = (text: string): TemplateResult => html`<p class="sg-note sg-step-note">${text}</p>`
  const { current } = page
  if (!stepRun) return note('Its loop has no items.')
  if (state.isAborted && statusOf(state, stepRun) === 'locked') return note('Not reached: the run was aborted.')
  if (current && statusOf(state, stepRun) === 'locked') {
    return note(`Waits for step ${numberOf(state, current)}: ${nameOf(state, current)}.`)
  }
  if (stepRun.phase === 'overridden') return note(`Overridden: ${stepRun.message}`)
  return stepRun.phase === 'skipped' && stepRun.message ? note(stepRun.message) : nothing
}
