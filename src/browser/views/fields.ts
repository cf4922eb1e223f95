import { html, nothing, type TemplateResult } from 'lit-html'
import { checkInput } from '../../plan/inputs.ts'
import { variableOf, type Input } from '../../plan/plan.ts'
import { describeFormat, describePurpose } from '../../site/article/wording.ts'
import { withPatterns } from '../checker/patterns.ts'

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement

/** `form` keeps the ids of two forms on one page apart. */
export function fieldView(form: string, input: Input, value = input.default ?? ''): TemplateResult {
  const id = `sg-${form}-${variableOf(input)}`
  return html`<div class="sg-field">
    <label for=${id}>${input.name}</label>
    ${controlView(id, input, value)}
    <p class="sg-note" id="${id}-hint">${describePurpose(input)} ${describeFormat(input)}</p>
    <p class="sg-field-problem" id="${id}-problem"></p>
  </div>`
}

function controlView(id: string, { name, type, options, secret }: Input, value: string): TemplateResult {
  const described = `${id}-problem ${id}-hint`
  const choices = type === 'boolean' ? ['true', 'false'] : options
  if (type === 'list' || value.includes('\n')) {
    return html`<textarea
      id=${id}
      data-input=${name}
      ?data-secret=${secret}
      aria-describedby=${described}
      rows="3"
      autocomplete="off"
      spellcheck="false"
      .defaultValue=${value}
    ></textarea>`
  }
  if (choices && !secret) {
    return html`<select id=${id} data-input=${name} aria-describedby=${described}>
      ${choices.includes(value) ? nothing : html`<option value="">Choose…</option>`}
      ${choices.map((choice) => html`<option value=${choice} ?selected=${choice === value}>${choice}</option>`)}
    </select>`
  }
  return html`<input
    id=${id}
    data-input=${name}
    ?data-secret=${secret}
    aria-describedby=${described}
    type=${secret ? 'password' : 'text'}
    value=${value}
    autocomplete="off"
    autocapitalize="off"
    spellcheck="false"
  />`
}

/** The form's values if all are sound. Otherwise each problem is shown at its field, and the first gets the focus. */
export async function readFields(form: HTMLFormElement, inputs: Input[]): Promise<Record<string, string> | undefined> {
  const values: [string, string][] = []
  let firstUnsound: Control | undefined
  for (const control of form.querySelectorAll<Control>('[data-input]')) {
    const input = inputs.find(({ name }) => name === control.dataset.input)
    if (!input) continue
    const { value } = control
    const problem = await withPatterns(() => checkInput(input, value))
    control.ariaInvalid = String(problem !== undefined)
    document.getElementById(`${control.id}-problem`)?.replaceChildren(problem ?? '')
    if (problem) firstUnsound ??= control
    values.push([input.name, value])
  }
  firstUnsound?.focus()
  return firstUnsound ? undefined : Object.fromEntries(values)
}
