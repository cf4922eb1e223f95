// What stands above the first step: the form that starts a run, and afterwards the values that it has.
import { html, nothing, type TemplateResult } from 'lit-html'
import { guard } from 'lit-html/directives/guard.js'
import type { Plan, Input } from '../../plan/plan.ts'
import { describePurpose } from '../../site/article/wording.ts'
import type { Entered, StartForm } from '../../site/contract/routes.ts'
import { labelled, onSubmit, selectView, textOf } from './controls.ts'
import { controlOf, showProblem, fieldView, readFields } from './fields.ts'

export const START_FORM = 'sg-start'

export function startButton(label: string): TemplateResult {
  return html`<button class="sg-button" data-primary form=${START_FORM}>${label}</button>`
}

/** Reads the form, and shows its problems. With `isPartial`, only what has been filled in is read. */
export type ReadForm = (isPartial?: boolean) => Promise<Entered | undefined>

interface Extras extends Partial<StartForm> {
  presets?: Plan['presets']
  /** Whether an input with `from` may be left empty. Copy and paste has no server to run the command. */
  runsCommands?: boolean
  /** Shows more controls, below the fields. */
  controls?: (read: ReadForm) => unknown
  edited?: () => void
  /** Shows more controls, below one field. */
  beside?: (input: Input, read: ReadForm) => unknown
}

const PRESET_FIELD = 'sg-preset'

/** What was typed outlasts the refresh that follows an edit of the file. Secrets are never kept. */
function draftKey(name: string): string {
  return `stepgate-draft ${location.pathname} ${name}`
}

/** `start` resolves to whether the run has begun. */
export function startForm(
  declared: Input[],
  note: string,
  start: (entered: Entered) => Promise<boolean>,
  { filled = {}, secretsAtHand = [], presets, preset: offered, runsCommands, controls, edited, beside }: Extras,
): TemplateResult {
  const comesByItself = ({ name, from }: Input): boolean =>
    secretsAtHand.includes(name) || Boolean(from && runsCommands)
  const inputs = declared.map((input): Input => {
    if (!secretsAtHand.includes(input.name)) return input
    return { ...input, description: `${describePurpose(input)} The server has it. Leave this empty to use that value.` }
  })
  const read: ReadForm = async (isPartial) => {
    const form = document.getElementById(START_FORM) as HTMLFormElement
    const isLeftOut = (input: Input): boolean => (isPartial || comesByItself(input)) && !controlOf(form, input)?.value
    for (const input of inputs.filter(isLeftOut)) showProblem(controlOf(form, input), undefined)
    const values = await readFields(
      form,
      inputs.filter((input) => !isLeftOut(input)),
    )
    return values && { inputs: values, preset: textOf(form, PRESET_FIELD) || undefined }
  }
  const keepDraft = ({ target }: Event): void => {
    const { dataset, name, value } = target as HTMLInputElement
    if (dataset.input || name === PRESET_FIELD) edited?.()
    if (dataset.input && dataset.secret === undefined) sessionStorage.setItem(draftKey(dataset.input), value)
  }
  const submit = onSubmit(async () => {
    const entered = await read()
    if (!entered || !(await start(entered))) return
    for (const name of [PRESET_FIELD, ...inputs.map((input) => input.name)]) sessionStorage.removeItem(draftKey(name))
  })
  const valueUnder = (preset: string, { name }: Input): string | undefined => filled[name] ?? presets?.[preset]?.[name]
  const choose = ({ target }: Event): void => {
    const { form, name: field, value: preset } = target as HTMLSelectElement
    if (field !== PRESET_FIELD) return
    sessionStorage.setItem(draftKey(PRESET_FIELD), preset)
    // A value of the preset that was chosen before must not stay behind under the new name.
    for (const input of inputs.filter(({ name }) => Object.values(presets ?? {}).some((values) => name in values))) {
      const control = form && controlOf(form, input)
      if (control) control.value = valueUnder(preset, input) ?? input.default ?? ''
      sessionStorage.removeItem(draftKey(input.name))
    }
  }
  const fields = (): unknown[] => {
    const preset = sessionStorage.getItem(draftKey(PRESET_FIELD)) ?? offered ?? ''
    const fieldOf = (input: Input): TemplateResult =>
      fieldView(
        'start',
        input,
        sessionStorage.getItem(draftKey(input.name)) ?? valueUnder(preset, input),
        beside?.(input, read),
      )
    return [
      presets && presetField(Object.keys(presets), preset),
      inputs.filter(({ askLater }) => !askLater).map(fieldOf),
    ]
  }
  return html`<form id=${START_FORM} class="sg-form" @submit=${submit} @input=${keepDraft} @change=${choose}>
    ${guard(declared, fields)}
    <p class="sg-note">${note}</p>
    ${controls?.(read)}
  </form>`
}

function presetField(names: string[], chosen: string): TemplateResult {
  const options = ['', ...names].map((name) => [name, name || 'None'] as const)
  return labelled(PRESET_FIELD, 'Preset', selectView(PRESET_FIELD, PRESET_FIELD, options, chosen))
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
