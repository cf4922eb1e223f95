// What the current step will act on, and the ways to put that right: change a value, or go back.
import { html, nothing } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import type { Choice } from '../../choices/choice.ts'
import { capitalise } from '../../plan/wording.ts'
import { nameOf, numberOf } from '../../report/place.ts'
import { openInputsOf, valuesNamedBy } from '../../report/step-values.ts'
import type { RunState, StepRun } from '../../run/state/state.ts'
import { labelled, onSubmit, pastIrreversibleField, selectView, textOf } from './controls.ts'
import { changeInputsView, fieldView, readFields } from './fields.ts'
import type { ValueEntry } from './run-page.ts'
import { valuesView } from './setup.ts'

export function stepValuesView(page: ValueEntry, state: RunState, stepRun: StepRun): unknown {
  if (!page.isUnderWay || page.isAborting) return nothing
  // In copy and paste, each cell lists its own values.
  const values = state.isPasted ? nothing : valuesView(valuesNamedBy(state, stepRun))
  const inputs = page.choices.flatMap(({ id, inputs = [] }) => (id === 'change' ? inputs : []))
  if (values === nothing && !inputs.length) return nothing
  return html`<div class="sg-step-values" role="group" aria-label="Values of this step">
    ${values} ${keyed(occasionOf(state, stepRun), changeInputsView(page, 'correct', inputs))}
  </div>`
}

export function correctionsView(page: ValueEntry, state: RunState, stepRun: StepRun): unknown {
  const views = page.choices.flatMap((choice) => {
    if (choice.id === 'from') return [goBackView(page, state, stepRun, choice)]
    return choice.id === 'give-again' ? [changeInputsView(page, 'again', choice.inputs ?? [], choice.label)] : []
  })
  if (page.isAborting || !views.length) return nothing
  return keyed(occasionOf(state, stepRun), html`<div class="sg-corrections">${views}</div>`)
}

/** A form that has been used is drawn anew, so that it closes and keeps no secret in its field. */
function occasionOf({ lastDecision, lastInputs }: RunState, { key }: StepRun): string {
  return `${key} ${lastDecision} ${lastInputs}`
}

function goBackView(page: ValueEntry, state: RunState, stepRun: StepRun, choice: Choice): unknown {
  const { steps: targets = [], label, meaning, warning } = choice
  const suggested =
    targets.findLast((each) => each.stepRun !== stepRun && each.stepRun.phase !== 'skipped' && !each.isBarred)
      ?.stepRun ?? stepRun
  const changeable = openInputsOf(state)
  const submit = onSubmit(async (form) => {
    const values = await readFields(form, changeable)
    if (!values) return
    const inputs = Object.fromEntries(Object.entries(values).filter(([name, text]) => text !== state.inputs.get(name)))
    const key = textOf(form, 'key')
    const isBarred = targets.some((each) => each.stepRun.key === key && each.isBarred)
    const pastIrreversible = isBarred ? textOf(form, 'past') : undefined
    void page.ask({ type: 'from', key, inputs, pastIrreversible, seen: state.seen })
  })
  const options = targets.map(({ stepRun: each, isBarred }): [string, string] => [
    each.key,
    `${numberOf(state, each)}. ${nameOf(state, each)}${isBarred ? ' (before the point of no return)' : ''}`,
  ])
  return html`<details>
    <summary>${capitalise(meaning)}</summary>
    <form class="sg-form" @submit=${submit}>
      ${labelled('sg-back', 'Step to reopen', selectView('sg-back', 'key', options, suggested.key), `${warning} Nothing starts yet.`)}
      ${targets.some(({ isBarred }) => isBarred) ? pastIrreversibleField('back', 'Needed only for a step before the point of no return.') : nothing}
      ${changeable.map((input) => fieldView('back', input, state.inputs.get(input.name) ?? ''))}
      <div><button class="sg-button">${label}</button></div>
    </form>
  </details>`
}
