import { html, nothing, type TemplateResult } from 'lit-html'
import { guard } from 'lit-html/directives/guard.js'
import { keyed } from 'lit-html/directives/keyed.js'
import { describePlace } from '../../run/lock.ts'
import type { RunState } from '../../run/state.ts'
import type { Input } from '../../runbook/plan.ts'
import type { Scenario } from '../../site/api.ts'
import type { Notebook } from '../notebook/notebook.ts'
import { newRunLink, onSubmit } from './controls.ts'
import { fieldView, readFields } from './fields.ts'
import { reportButtons } from './reports.ts'
import { scenarioPicker } from './scenarios.ts'
import { formatTime } from './words.ts'

export const START_FORM = 'sg-start'

export function setupView(notebook: Notebook, state: RunState): TemplateResult {
  const { link, scenario } = notebook
  const { inputs } = state.created.plan
  if (link) return runView(notebook, state)
  return scenario ? rehearsalFormView(notebook, scenario, inputs) : formView(notebook, inputs)
}

/** It keeps no drafts, which would otherwise turn up in the form of a real run. */
function rehearsalFormView(notebook: Notebook, scenario: Scenario, inputs: Input[]): TemplateResult {
  const start = async (form: HTMLFormElement): Promise<void> => {
    // The server has the file's values, and checks them once it has put the folders into them.
    const changed = inputs.filter(
      ({ name }) => form.querySelector<HTMLInputElement>(`[data-input="${name}"]`)?.value !== scenario.inputs[name],
    )
    const values = await readFields(form, changed)
    if (values) void notebook.start(values)
  }
  const fields = inputs
    .filter(({ askLater }) => !askLater)
    .map((input) => fieldView('start', input, scenario.inputs[input.name]))
  return html`<form id=${START_FORM} class="sg-form" @submit=${onSubmit(start)}>
    ${scenarioPicker(notebook, notebook.offer?.scenarios ?? [], scenario)} ${keyed(scenario, fields)}
    <p class="sg-note">The values come from the rehearsal file. No step runs until you say so.</p>
  </form>`
}

function formView(notebook: Notebook, inputs: Input[]): TemplateResult {
  // What was typed outlasts the refresh that follows an edit of the file. Secrets are never kept.
  const draftKey = (name: string): string => `stepgate-draft ${notebook.page} ${name}`
  const keepDraft = ({ target }: Event): void => {
    const { dataset, value } = target as HTMLInputElement
    if (dataset.input && dataset.secret === undefined) sessionStorage.setItem(draftKey(dataset.input), value)
  }
  const start = async (form: HTMLFormElement): Promise<void> => {
    const values = await readFields(form, inputs)
    if (!values) return
    for (const { name } of inputs) sessionStorage.removeItem(draftKey(name))
    void notebook.start(values)
  }
  const fields = (): TemplateResult[] =>
    inputs
      .filter(({ askLater }) => !askLater)
      .map((input) => fieldView('start', input, sessionStorage.getItem(draftKey(input.name)) ?? undefined))
  return html`<form id=${START_FORM} class="sg-form" @submit=${onSubmit(start)} @input=${keepDraft}>
    ${guard([inputs], fields)}
    <p class="sg-note">Start run opens a record and checks what is needed. No step runs until you say so.</p>
  </form>`
}

function runView(notebook: Notebook, { created, inputs, hasLock }: RunState): TemplateResult {
  const { run, at, by, cwd, lock } = created
  const values = [...inputs].map(
    ([name, value]) =>
      html`<dt>${name}</dt>
        <dd>${value ? html`<code>${value}</code>` : value === null ? 'A secret' : 'Empty'}</dd>`,
  )
  return html`<div class="sg-form">
    ${values.length ? html`<dl class="sg-values">${values}</dl>` : nothing}
    <p class="sg-note">
      Run <code>${run}</code>, started ${formatTime(at)} by ${by.user}
      ${by.via === 'page' ? 'on this page' : 'in a terminal'}, in <code>${cwd}</code>.
      ${hasLock && notebook.isUnderWay ? html`It holds the lock <code>${lock}</code> (${describePlace(created.sharedLock)}).` : nothing}
    </p>
    ${reportButtons(run, (problem) => notebook.report(problem))}
    ${notebook.isUnderWay && !notebook.isBusy ? html`<div>${newRunLink(notebook)}</div>` : nothing}
  </div>`
}
