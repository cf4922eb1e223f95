// What stands above the first step: the form that starts a run, and afterwards the values that it has.

import { html, nothing, type TemplateResult } from 'lit-html'
import { guard } from 'lit-html/directives/guard.js'
import type { Input } from '../../plan/plan.ts'
import { onSubmit } from './controls.ts'
import { fieldView, readFields } from './fields.ts'

export const START_FORM = 'sg-start'

export function startButton(label: string): TemplateResult {
  return html`<button class="sg-button" data-primary form=${START_FORM}>${label}</button>`
}

export function startForm(
  inputs: Input[],
  note: string,
  start: (values: Record<string, string>) => unknown,
  known: Record<string, string> = {},
): TemplateResult {
  // What was typed outlasts the refresh that follows an edit of the file. Secrets are never kept.
  const draftKey = (name: string): string => `stepgate-draft ${location.pathname} ${name}`
  const keepDraft = ({ target }: Event): void => {
    const { dataset, value } = target as HTMLInputElement
    if (dataset.input && dataset.secret === undefined) sessionStorage.setItem(draftKey(dataset.input), value)
  }
  const submit = onSubmit(async (form) => {
    const values = await readFields(form, inputs)
    if (!values) return
    for (const { name } of inputs) sessionStorage.removeItem(draftKey(name))
    start(values)
  })
  const fields = (): TemplateResult[] =>
    inputs
      .filter(({ askLater }) => !askLater)
      .map((input) => fieldView('start', input, sessionStorage.getItem(draftKey(input.name)) ?? known[input.name]))
  return html`<form id=${START_FORM} class="sg-form" @submit=${submit} @input=${keepDraft}>
    ${guard(inputs, fields)}
    <p class="sg-note">${note}</p>
  </form>`
}

/** A value of `null` is a secret. */
export function valuesView(values: Iterable<[name: string, value: string | null]>): unknown {
  const rows = [...values].map(
    ([name, value]) =>
      html`<dt>${name}</dt>
        <dd>${value ? html`<code>${value}</code>` : value === null ? 'A secret' : 'Empty'}</dd>`,
  )
  return rows.length ? html`<dl class="sg-values">${rows}</dl>` : nothing
}
