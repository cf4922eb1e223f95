import { html, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import type { Question } from '../../run/state/events.ts'
import type { RunState } from '../../run/state/state.ts'
import { explainedChoices, lockForm } from './choices.ts'
import type { Offering, RunPage } from './run-page.ts'

type Page = Offering & Pick<RunPage, 'isBusy' | 'unlock'>

/** Shows why the step waits for the lock, and what a person can do about it. */
export function lockView(page: Page, state: RunState, question?: Extract<Question, { kind: 'lock' }>): TemplateResult {
  const { text = state.lockProblem?.text, holder = '' } = question ?? {}
  const unlock = page.choices.find(({ id }) => id === 'unlock')
  const unlocking = unlock && lockForm(unlock, (reason) => page.unlock?.(holder, reason))
  return html`<div class="sg-panel sg-recovery" role="group" aria-label="Lock" tabindex="-1">
    ${standingView(page, state, text)} ${explainedChoices(page, 'lock')} ${keyed(holder, unlocking)}
  </div>`
}

function standingView({ isBusy }: Page, { lockProblem }: RunState, text = ''): TemplateResult {
  if (lockProblem?.kind === 'lost') return html`<p><strong>No further action starts.</strong> ${text}</p>`
  if (!isBusy) return html`<p><strong>This run is not in the queue for its lock.</strong> Run the step to join it.</p>`
  return lockProblem
    ? html`<p><strong>Waiting for the lock to answer.</strong> ${text}</p>
        <p>This step goes on by itself once it does.</p>`
    : html`<p><strong>In the queue for the lock.</strong> ${text}</p>
        <p>This step starts by itself when its turn comes. Stop leaves the queue.</p>`
}
