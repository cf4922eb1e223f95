import { html, nothing } from 'lit-html'
import { type Plan, stepsOf } from '../../plan/plan.ts'
import { button } from '../views/controls.ts'
import { type ReadForm } from '../views/setup.ts'
import { statusView } from '../views/status.ts'
import type { Notebook } from './notebook.ts'

/** Offers the checks that come before the first action, and shows what they found. */
export function checkView(notebook: Notebook, { body }: Plan, read: ReadForm): unknown {
  const first = stepsOf(body)
    .flatMap(({ parts }) => parts)
    .find((part) => part.kind === 'cell')
  if (!first?.verify) return nothing
  const press = async (): Promise<void> => {
    const values = await read()
    if (values) await notebook.check(values)
  }
  const { checked } = notebook
  const rows =
    checked === 'running'
      ? [html`<p>${statusView('running', 'Checking')}</p>`]
      : checked?.steps.map(
          ({ status, title, message }) =>
            html`<p>${statusView(status)} ${title}</p>
              ${message ? html`<p class="sg-message">${message}</p>` : nothing}`,
        )
  return html`<div class="sg-actions">
      ${button('Could I start now?', press)}
      <span class="sg-note">Tries the checks before the first action. It is no run, and unlocks nothing.</span>
    </div>
    <div class="sg-form sg-checked" role="status">${rows}</div>`
}
