import { html, nothing, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import { checkInput } from '../../plan/inputs.ts'
import { isHidden, variableOf, type Input } from '../../plan/plan.ts'
import { readTypedList } from '../../plan/typed-list.ts'
import { describeFormat, describePurpose } from '../../site/article/wording.ts'
import { withPatterns } from '../checker/patterns.ts'
import { button, onSubmit } from './controls.ts'
import type { ValueEntry } from './run-page.ts'
import { unfoldAround } from './show-step.ts'

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement

/** `form` keeps the ids of two forms on one page apart. */
export function fieldView(
  form: string,
  input: Input,
  value = input.default ?? '',
  beside?: unknown,
  mark?: unknown,
): TemplateResult {
  const id = `sg-${form}-${variableOf(input)}`
  return html`<div class="sg-field">
    <label for=${id}>${input.name}</label>
    ${controlView(id, input, value)} ${beside}
    <p class="sg-note" id="${id}-hint">${mark}${describePurpose(input)} ${describeFormat(input)}</p>
    <p class="sg-field-problem" id="${id}-problem"></p>
  </div>`
}

function controlView(id: string, input: Input, value: string): TemplateResult {
  const [{ name, type, options }, secret] = [input, isHidden(input)]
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
    @paste=${keepLines}
  />`
}

/** A field of one line would drop the line breaks of a pasted key or certificate, so a box takes its place. */
function keepLines(event: ClipboardEvent): void {
  const field = event.currentTarget as HTMLInputElement
  const pasted = event.clipboardData?.getData('text') ?? ''
  if (!/[\r\n]/.test(pasted.trim())) return
  event.preventDefault()
  const box = Object.assign(document.createElement('textarea'), { rows: 3 })
  for (const { name, value } of field.attributes) if (name !== 'type' && name !== 'value') box.setAttribute(name, value)
  box.value = field.value.slice(0, field.selectionStart ?? 0) + pasted + field.value.slice(field.selectionEnd ?? 0)
  field.replaceWith(box)
  box.focus()
  box.dispatchEvent(new Event('input', { bubbles: true }))
}

export function controlOf(form: HTMLFormElement, { name }: Input): Control | null {
  return form.querySelector<Control>(`[data-input="${CSS.escape(name)}"]`)
}

export function showProblem(control: Control | null, problem: string | undefined): void {
  if (control && problem) unfoldAround(control)
  control?.setAttribute('aria-invalid', String(problem !== undefined))
  document.getElementById(`${control?.id}-problem`)?.replaceChildren(problem ?? '')
}

/** Returns the form's values if all are valid. Otherwise it shows each problem at its field, and focuses the first. */
export async function readFields(form: HTMLFormElement, inputs: Input[]): Promise<Record<string, string> | undefined> {
  const values: [string, string][] = []
  let firstUnsound: Control | undefined
  for (const control of form.querySelectorAll<Control>('[data-input]')) {
    const input = inputs.find(({ name }) => name === control.dataset.input)
    if (!input) continue
    if (input.type === 'list') control.value = await readTypedList(control.value)
    const { value } = control
    const problem = await withPatterns(() => checkInput(input, value))
    showProblem(control, problem)
    if (problem) firstUnsound ??= control
    values.push([input.name, value])
  }
  firstUnsound?.focus()
  return firstUnsound ? undefined : Object.fromEntries(values)
}

/** A form that gives the runner values, and starts nothing. `id` keeps the fields of two forms apart. */
export function valuesForm(page: ValueEntry, id: string, wanted: Input[], label: string, isPrimary = false): unknown {
  const known = page.state?.inputs
  const submit = onSubmit(async (form) => {
    const inputs = await readFields(form, wanted)
    return inputs && page.ask({ type: 'inputs', inputs })
  })
  const isAskedAgain = wanted.some(({ name }) => known?.get(name) === null && page.link?.lostInputs.includes(name))
  const fetchable = wanted.flatMap(({ name, from }) => (from && known?.get(name) === null ? name : []))
  const fetchButton =
    page.fetchSecrets && fetchable.length
      ? button(`Fetch ${fetchable.join(', ')} again`, () => page.fetchSecrets?.(fetchable))
      : nothing
  // Each set of names gets a new form, so that a secret is never left standing in another input's field.
  return keyed(
    wanted.map(({ name }) => name).join(),
    html`<form class="sg-form" @submit=${submit}>
      ${isAskedAgain ? html`<p>Secrets are never stored, so a run that is picked up again has to ask for them.</p>` : nothing}
      ${wanted.map((input) => fieldView(id, input, known?.get(input.name) ?? page.suggestedInputs[input.name]))}
      <div class="sg-actions">
        <button class="sg-button" ?data-primary=${isPrimary}>${label}</button> ${fetchButton}
      </div>
    </form>`,
  )
}

export function lackView(page: ValueEntry, id: string, lacking: Input[]): TemplateResult {
  const names = lacking.map(({ name }) => name).join(', ')
  if (page.isBusy) return html`<p class="sg-note">This needs ${names}, which can be given once nothing runs.</p>`
  return html`<div class="sg-lack">${valuesForm(page, id, lacking, 'Use these values')}</div>`
}

/** A folded form for values that the run has already. */
export function changeInputsView(page: ValueEntry, id: string, inputs: Input[], summary?: string): unknown {
  if (!inputs.length) return nothing
  return html`<details class="sg-change">
    <summary>${summary ?? `Change ${inputs.map(({ name }) => name).join(', ')}`}</summary>
    ${valuesForm(page, id, inputs, inputs.length > 1 ? 'Use these values' : 'Use this value')}
  </details>`
}
