import { html, nothing, type TemplateResult } from 'lit-html'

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
      ${textField(`sg-${id}-reason`, 'reason', 'Reason', note, true)} ${fields}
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
  const label = 'Reason for going past the point of no return'
  return textField(`sg-${id}-past`, 'past', label, `${hint} It goes on record, in your name.`)
}

export function textField(id: string, name: string, label: string, note: unknown, isRequired = false): TemplateResult {
  return labelled(id, label, html`<input id=${id} name=${name} autocomplete="off" ?required=${isRequired} />`, note)
}

/** `id` is the control's. The note's is that with `-hint` after it. */
export function labelled(id: string, label: string, control: unknown, note?: unknown): TemplateResult {
  return html`<div class="sg-field">
    <label for=${id}>${label}</label>
    ${control} ${note ? html`<p class="sg-note" id="${id}-hint">${note}</p>` : nothing}
  </div>`
}

export function selectView(id: string, name: string, options: (readonly [string, string])[], chosen: unknown): unknown {
  return html`<select id=${id} name=${name}>
    ${options.map(([value, text]) => html`<option value=${value} ?selected=${value === chosen}>${text}</option>`)}
  </select>`
}
