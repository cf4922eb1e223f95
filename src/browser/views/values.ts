import { html, nothing, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import { inputsNamed } from '../../run/progress/lost-secrets.ts'
import type { RunState } from '../../run/state/state.ts'
import { namesInCell } from '../../plan/names.ts'
import type { Cell, Input } from '../../plan/plan.ts'
import { onSubmit } from './controls.ts'
import { fieldView, readFields } from './fields.ts'
import type { RunPage } from './run-page.ts'

export function inputsNamedIn({ created }: RunState, cells: Cell[]): Input[] {
  const used = new Set(cells.flatMap(namesInCell))
  return created.plan.inputs.filter(({ name }) => used.has(name))
}

/** What has to be given before these cells can run: secrets that the runner lacks, and values not yet asked for. */
export function inputsLacking({ link }: RunPage, state: RunState, cells: Cell[]): Input[] {
  // In copy and paste it is the terminal that asks for a secret.
  const unasked = inputsNamedIn(state, cells).filter(
    ({ name, secret }) => !state.inputs.has(name) && !(secret && state.isPasted),
  )
  return inputsNamed(state, [...unasked.map(({ name }) => name), ...(link?.lostInputs ?? [])])
}

/** Gives the runner values, and starts nothing. `id` keeps the fields of two forms apart. */
export function valuesForm(page: RunPage, id: string, wanted: Input[], label: string, isPrimary = false): unknown {
  const known = page.state?.inputs
  const submit = onSubmit(async (form) => {
    const inputs = await readFields(form, wanted)
    return inputs && page.ask({ type: 'inputs', inputs })
  })
  const isAskedAgain = wanted.some(({ name }) => known?.get(name) === null)
  // A new form for each set of names, so that a secret is never left standing in another's field.
  return keyed(
    wanted.map(({ name }) => name).join(),
    html`<form class="sg-form" @submit=${submit}>
      ${isAskedAgain ? html`<p>Secrets are never stored, so a run that is picked up again has to ask for them.</p>` : nothing}
      ${wanted.map((input) => fieldView(id, input, known?.get(input.name) ?? page.suggestedInputs[input.name]))}
      <div class="sg-actions"><button class="sg-button" ?data-primary=${isPrimary}>${label}</button></div>
    </form>`,
  )
}

export function lackView(page: RunPage, id: string, lacking: Input[]): TemplateResult {
  const names = lacking.map(({ name }) => name).join(', ')
  if (page.isBusy) return html`<p class="sg-note">This needs ${names}, which can be given once nothing runs.</p>`
  return html`<div class="sg-lack">${valuesForm(page, id, lacking, 'Use these values')}</div>`
}
