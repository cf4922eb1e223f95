import { html, nothing, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import type { Request } from '../../run/protocol/messages.ts'
import type { Offering } from './run-page.ts'

/** Shows a button for a request, but only if the runner would accept the request. */
export function requestButton(page: Offering, label: string, request: Request, isPrimary = false): unknown {
  if (!page.allows(request)) return nothing
  const press = (): unknown => page.ask(request)
  // Each request gets a new element, so that a key held down does not carry on to the next button.
  return keyed(JSON.stringify(request), button(label, press, isPrimary))
}

export function button(label: string, press: () => unknown, isPrimary = false): TemplateResult {
  // The second half of a double click may land on the button for the next step.
  const click = ({ detail }: MouseEvent): unknown => detail <= 1 && press()
  return html`<button type="button" class="sg-button" ?data-primary=${isPrimary} @click=${click}>${label}</button>`
}

interface ReasonForm {
  id: string
  summary: string
  note: string
  label: string
  isDangerous?: boolean
  /** More fields, below the reason. */
  fields?: unknown
}

/** A form for a decision that goes on record. It starts folded, and cannot be submitted without a reason. */
export function reasonForm(
  { id, summary, note, label, isDangerous, fields }: ReasonForm,
  decide: (reason: string, form: HTMLFormElement) => unknown,
): TemplateResult {
  return html`<details>
    <summary>${summary}</summary>
    <form class="sg-form" @submit=${onSubmit((form) => decide(textOf(form, 'reason'), form))}>
      <div class="sg-field">
        <label for="sg-${id}-reason">Reason</label>
        <input id="sg-${id}-reason" name="reason" autocomplete="off" required />
        <p class="sg-note">${note}</p>
      </div>
      ${fields}
      <div><button class="sg-button" ?data-danger=${isDangerous}>${label}</button></div>
    </form>
  </details>`
}

export function onSubmit(handle: (form: HTMLFormElement) => unknown): (event: SubmitEvent) => void {
  return (event) => {
    event.preventDefault()
    handle(event.currentTarget as HTMLFormElement)
  }
}

export function textOf(form: HTMLFormElement, name: string): string {
  return String(new FormData(form).get(name) ?? '')
}

/** The field `past`, which takes the reason for reopening or rolling back a step before an irreversible one. */
export function pastIrreversibleField(id: string, hint: string): TemplateResult {
  return html`<div class="sg-field">
    <label for="sg-${id}-past">Reason for going past the point of no return</label>
    <input id="sg-${id}-past" name="past" autocomplete="off" />
    <p class="sg-note">${hint} It goes on record, in your name.</p>
  </div>`
}
