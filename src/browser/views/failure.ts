import { html, nothing, type TemplateResult } from 'lit-html'
import { describeHeldItems, itemOf, listItems } from '../../report/place.ts'
import { currentSteps, hasFailed } from '../../run/progress/status.ts'
import type { RunState, StepRun } from '../../run/state/state.ts'
import { isInBatch } from '../../run/state/tree.ts'
import { casesView } from './cases.ts'
import { choiceButtons, explainedChoices } from './choices.ts'
import { button } from './controls.ts'
import { correctionsView } from './corrections.ts'
import { offeredView } from './plain.ts'
import type { Navigation, ValueEntry } from './run-page.ts'
import { statusView } from './status.ts'

type Page = ValueEntry & Navigation

/** A step that failed, or whose outcome nobody saw, with the ways on. */
export function failureView(page: Page, state: RunState, stepRun: StepRun): TemplateResult {
  const isUnknown = stepRun.phase === 'unknown'
  const item = isInBatch(stepRun) ? ` for ${itemOf(stepRun)}` : ''
  const held = describeHeldItems(state)
  return html`<div class="sg-panel sg-recovery" role="group" aria-label="Ways on" tabindex="-1">
    ${held ? html`<p class="sg-owed" role="status">${held}</p>` : nothing}
    <p>${statusView(isUnknown ? 'unknown' : 'failed', (isUnknown ? 'Outcome unknown' : 'This step failed') + item)}</p>
    <p class="sg-message">${stepRun.message}</p>
    ${explainedChoices(page, 'lock')} ${explainedChoices(page, 'failure')} ${casesView(page)}
    ${correctionsView(page, state, stepRun)} ${batchView(page, state, stepRun)} ${offeredView(state)}
  </div>`
}

function batchView(page: Page, state: RunState, stepRun: StepRun): unknown {
  const failed = currentSteps(state).filter(hasFailed)
  const next = failed[(failed.indexOf(stepRun) + 1) % failed.length]
  if (!next || failed.length < 2) return nothing
  return html`<div class="sg-batch-ways">
    <p class="sg-note">${listItems(failed)} did not pass. Nothing starts until each has been dealt with.</p>
    <div class="sg-actions">
      ${button(`Show ${itemOf(next)}`, () => page.goTo(next))} ${choiceButtons(page, 'batch')}
    </div>
  </div>`
}
