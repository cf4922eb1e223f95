// The cases of a `<Choose>`: marking the one that was taken, and choosing one.
import { html, nothing } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import type { StepRun } from '../../run/state/state.ts'
import { choiceButtons } from './choices.ts'
import { reasonForm, textOf } from './controls.ts'
import { mount } from './mount.ts'
import type { Offering } from './run-page.ts'
import { statusView } from './status.ts'

/** A case opens when it is taken, and closes when it no longer is. In between, the reader may open and close any. */
export function drawCases(host: HTMLElement, shownRunOf: (id: string) => StepRun | undefined): void {
  for (const element of host.querySelectorAll<HTMLElement>('sg-case')) {
    const { choose = '', case: id, status: was = '' } = element.dataset
    const taken = shownRunOf(choose)?.taken
    const status = taken === undefined ? '' : taken === id ? 'waiting' : 'skipped'
    const details = element.querySelector('details')
    if (details && (status === 'waiting') !== (was === 'waiting')) details.open = status === 'waiting'
    if (status !== was) element.dataset.status = status
    const mark = status ? statusView(status, status === 'waiting' ? 'Taken' : 'Not taken') : nothing
    mount(element.querySelector('summary'), 'beforeend', mark)
  }
}

/** Offers each case as a button or, where that needs a reason, in one folded form. */
export function casesView(page: Offering): unknown {
  const cases = page.choices.filter(({ about }) => about === 'case')
  if (!cases.length) return nothing
  if (!cases.some(({ needs }) => needs)) return html`<div class="sg-actions">${choiceButtons(page, 'case')}</div>`
  const fields = html`<div class="sg-field">
    <label for="sg-case">Case</label>
    <select id="sg-case" name="case" required>
      <option value="">Choose one</option>
      ${cases.map(({ label }, index) => html`<option value=${index}>${label}</option>`)}
    </select>
  </div>`
  const words = {
    id: 'case',
    summary: 'Take a case by hand',
    note: 'It goes on record as an override.',
    label: 'Take the case',
  }
  const take = (reason: string, form: HTMLFormElement): unknown => {
    const request = cases[Number(textOf(form, 'case'))]?.request
    return request?.type === 'case' && page.ask({ ...request, reason })
  }
  return keyed(cases[0]?.command, html`<div class="sg-corrections">${reasonForm({ ...words, fields }, take)}</div>`)
}
