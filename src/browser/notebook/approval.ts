import { html, type TemplateResult } from 'lit-html'
import { type ApprovalQuestion, requestOf, SIGN_COMMAND } from '../../report/request.ts'
import { describeSignatures } from '../../run/progress/approvals.ts'
import type { RunState, StepRun } from '../../run/state/state.ts'
import { button, onSubmit, textOf } from '../views/controls.ts'
import { save } from '../views/reports.ts'
import type { Asking, Offering } from '../views/run-page.ts'

export function approvalView(
  page: Asking & Offering,
  state: RunState,
  stepRun: StepRun,
  question: ApprovalQuestion,
): TemplateResult {
  const request = requestOf(state, stepRun, question)
  const { label, warning, request: approve } = page.choices.find(({ id }) => id === 'approve') ?? {}
  const submit = onSubmit(async (form) => {
    if (approve?.type === 'approve') await page.ask({ ...approve, signatures: [textOf(form, 'signature')] })
    if (page.problem === undefined) form.reset()
  })
  return html`<p>
      <strong>Somebody else has to approve.</strong> This needs ${describeSignatures(state, stepRun, question)}.
    </p>
    <p>Send them the request. They sign it with <code>${SIGN_COMMAND}</code></p>
    <details>
      <summary>Read the request</summary>
      <pre class="sg-request" tabindex="0">${request}</pre>
    </details>
    <div class="sg-actions">${button('Download request.txt', () => save('request.txt', request))}</div>
    <form class="sg-form" @submit=${submit}>
      <div class="sg-field">
        <label for="sg-signature">The text of request.txt.sig</label>
        <textarea id="sg-signature" name="signature" rows="4" spellcheck="false" required></textarea>
      </div>
      ${warning && html`<p class="sg-owed">${warning}</p>`}
      <div><button class="sg-button" data-primary>${label}</button></div>
    </form>`
}
