// What stands above the first step: the form that starts a run, and afterwards the values that it has.

import { html, nothing, type TemplateResult } from 'lit-html'
import { guard } from 'lit-html/directives/guard.js'
import type { Input } from '../../plan/plan.ts'
import { describePurpose } from '../../site/article/wording.ts'
import { onSubmit } from './controls.ts'
import { fieldView, readFields } from './fields.ts'

export const START_FORM = 'sg-start'

export function startButton(label: string): TemplateResult {
  return html`<button class="sg-button" data-primary form=${START_FORM}>${label}</button>`
}

interface Extras {
  /** Shows more controls, which can read the form's values. */
  controls?: (read: (form: HTMLFormElement) => Promise<Record<string, string> | undefined>) => unknown
  known?: Record<string, string>
  /** The secrets that need not be typed, because the server's environment has them. */
  secretsAtHand?: string[]
}

/** `start` resolves to whether the run has begun. */
export function startForm(
  declared: Input[],
  note: string,
  start: (values: Record<string, string>) => Promise<boolean>,
  { known = {}, secretsAtHand = [], controls }: Extras,
): TemplateResult {
  const inputs = declared.map((input): Input => {
    if (!secretsAtHand.includes(input.name)) return input
    const description = `${describePurpose(input)} The server’s environment has it. Leave this empty to use that value.`
    return { ...input, description, optional: true }
  })
  // What was typed outlasts the refresh that follows an edit of the file. Secrets are never kept.
  const draftKey = (name: string): string => `stepgate-draft ${location.pathname} ${name}`
  const keepDraft = ({ target }: Event): void => {
    const { dataset, value } = target as HTMLInputElement
    if (dataset.input && dataset.secret === undefined) sessionStorage.setItem(draftKey(dataset.input), value)
  }
  const submit = onSubmit(async (form) => {
    const values = await readFields(form, inputs)
    if (values && (await start(values))) for (const { name } of inputs) sessionStorage.removeItem(draftKey(name))
  })
  const fields = (): TemplateResult[] =>
    inputs
      .filter(({ askLater }) => !askLater)
      .map((input) => fieldView('start', input, sessionStorage.getItem(draftKey(input.name)) ?? known[input.name]))
  return html`<form id=${START_FORM} class="sg-form" @submit=${submit} @input=${keepDraft}>
    ${guard(declared, fields)}
    <p class="sg-note">${note}</p>
    ${controls?.((form) => readFields(form, inputs))}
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
