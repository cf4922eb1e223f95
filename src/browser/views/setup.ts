// What stands above the first step: the form that starts a run, and afterwards the values that it has.
import { html, nothing, type TemplateResult } from 'lit-html'
import { guard } from 'lit-html/directives/guard.js'
import type { Plan, Input } from '../../plan/plan.ts'
import type { Link } from '../../secrets/link.ts'
import { describePurpose } from '../../site/article/wording.ts'
import type { Entered, StartForm } from '../../site/contract/routes.ts'
import { labelled, onSubmit, selectView, textOf } from './controls.ts'
import { type Field, withDefaultsFolded } from './defaults.ts'
import { controlOf, showProblem, fieldView, readFields } from './fields.ts'
import { entriesOf, linkedMark, updateMarks } from './linked.ts'

export const START_FORM = 'sg-start'

export function startButton(label: string): TemplateResult {
  return html`<button class="sg-button" data-primary form=${START_FORM}>${label}</button>`
}

/** Reads the form, and shows its problems. With `isPartial`, only what has been filled in is read. */
export type ReadForm = (isPartial?: boolean) => Promise<Entered | undefined>

interface Extras extends Partial<StartForm> {
  presets?: Plan['presets']
  link: Link
  /** Whether an input with `from` may be left empty. Copy and paste has no server to run the command. */
  runsCommands?: boolean
  /** Shows more controls, below the fields. */
  controls?: (read: ReadForm) => unknown
  edited?: () => void
  /** Shows more controls, below one field. */
  beside?: (input: Input, read: ReadForm) => unknown
}

const PRESET_FIELD = 'sg-preset'

/** `start` resolves to whether the run has begun. */
export function startForm(
  declared: Input[],
  note: string,
  start: (entered: Entered) => Promise<boolean>,
  { filled = {}, secretsAtHand = [], presets, link, preset: offered, runsCommands, controls, edited, beside }: Extras,
): TemplateResult {
  // What was typed outlasts the refresh that follows an edit of the file, but never covers another link's values.
  const linked = JSON.stringify(entriesOf(link))
  const draftKey = (name: string): string => `stepgate-draft ${location.pathname} ${linked} ${name}`
  const comesByItself = ({ name, from, askLater }: Input): boolean =>
    askLater || secretsAtHand.includes(name) || Boolean(from && runsCommands)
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
  const keepDraft = ({ target, currentTarget }: Event): void => {
    updateMarks(currentTarget as HTMLFormElement)
    const { dataset, name, value } = target as HTMLInputElement
    if (dataset.input || name === PRESET_FIELD) edited?.()
    // Secrets are never kept.
    if (dataset.input && dataset.secret === undefined) sessionStorage.setItem(draftKey(dataset.input), value)
  }
  const submit = onSubmit(async () => {
    const entered = await read()
    if (!entered || !(await start(entered))) return
    for (const name of [PRESET_FIELD, ...inputs.map((input) => input.name)]) sessionStorage.removeItem(draftKey(name))
  })
  const valueUnder = (preset: string, { name }: Input): string | undefined =>
    link.inputs.get(name)?.value ?? filled[name] ?? presets?.[preset]?.[name]
  const isInPreset = ({ name }: Input): boolean => Object.values(presets ?? {}).some((values) => name in values)
  const choose = ({ target }: Event): void => {
    const { form, name: field, value: preset } = target as HTMLSelectElement
    if (field !== PRESET_FIELD) return
    sessionStorage.setItem(draftKey(PRESET_FIELD), preset)
    // A value of the preset that was chosen before must not stay behind under the new name.
    for (const input of inputs.filter(isInPreset)) {
      const control = form && controlOf(form, input)
      if (control) control.value = valueUnder(preset, input) ?? input.default ?? ''
      sessionStorage.removeItem(draftKey(input.name))
    }
    if (form) updateMarks(form)
  }
  const fields = (): unknown[] => {
    const preset = sessionStorage.getItem(draftKey(PRESET_FIELD)) ?? link.preset?.value ?? offered ?? ''
    const fieldOf = (input: Input): Field => {
      const value = sessionStorage.getItem(draftKey(input.name)) ?? valueUnder(preset, input)
      const mark = linkedMark(link.inputs.get(input.name), value)
      const isGiven =
        (value !== undefined && value !== input.default) || link.inputs.has(input.name) || isInPreset(input)
      return { input, isGiven, view: fieldView('start', input, value, beside?.(input, read), mark) }
    }
    return [
      presets && presetField(Object.keys(presets), preset, linkedMark(link.preset, preset)),
      // A value that the run would ask for later is shown now if the link gives it, so that none is taken unseen.
      withDefaultsFolded(inputs.filter(({ name, askLater }) => !askLater || link.inputs.get(name)?.value).map(fieldOf)),
    ]
  }
  return html`<form id=${START_FORM} class="sg-form" @submit=${submit} @input=${keepDraft} @change=${choose}>
    ${guard(declared, fields)}
    <p class="sg-note">${note}</p>
    ${controls?.(read)}
  </form>`
}

function presetField(names: string[], chosen: string, mark: unknown): TemplateResult {
  const options = ['', ...names].map((name) => [name, name || 'None'] as const)
  return labelled(PRESET_FIELD, 'Preset', [selectView(PRESET_FIELD, PRESET_FIELD, options, chosen), mark])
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
