import { html, nothing, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import type { Request } from '../../run/wire.ts'
import type { Notebook } from '../notebook/notebook.ts'

/** In the address, in place of a run's id. */
export const NEW_RUN = 'new'

/** A button for a request, where the runner would take it. */
export function requestButton(notebook: Notebook, label: string, request: Request, isPrimary = false): unknown {
  if (!notebook.allows(request)) return nothing
  // The second half of a double click may land on the button for the next step.
  const click = ({ detail }: MouseEvent): unknown => detail <= 1 && notebook.ask(request)
  // A new element for each request, so that a key held down does not carry on to the next one.
  return keyed(
    JSON.stringify(request),
    html`<button type="button" class="sg-button" ?data-primary=${isPrimary} @click=${click}>${label}</button>`,
  )
}

/** A server that runs for real also shows rehearsals, and from there the next run is not another one. */
export function newRunLink({ offer, rehearsal }: Notebook): TemplateResult {
  const label = offer ? 'Start a new rehearsal' : rehearsal ? 'Start a real run' : 'Start a new run'
  return html`<a class="sg-button" href="?run=${NEW_RUN}">${label}</a>`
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

/** The reason without which nothing before an irreversible step is reopened or rolled back. Its name is `past`. */
export function pastIrreversibleField(id: string, hint: string): TemplateResult {
  return html`<div class="sg-field">
    <label for="sg-${id}-past">Reason for going past the point of no return</label>
    <input id="sg-${id}-past" name="past" autocomplete="off" />
    <p class="sg-note">${hint} It goes on record, in your name.</p>
  </div>`
}
