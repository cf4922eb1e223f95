import { html, nothing } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import { describeKeptValue, ONLY_IN_A_NEW_RUN } from '../../run/engine/kept-values.ts'
import type { Offer } from '../../run/engine/reloading.ts'
import type { RunState } from '../../run/state/state.ts'
import { onSubmit, pastIrreversibleField, textOf } from '../views/controls.ts'
import { fieldView, readFields } from '../views/fields.ts'
import type { Offering, RunOnShow } from '../views/run-page.ts'
import type { Notebook } from './notebook.ts'

const MARKS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'gap' }

/** No input's name has a colon, so this is no other field's name. */
const fieldFor = (name: string): string => `take:${name}`

function offerView(offer: Offer): unknown {
  if (offer.isFixed) return html`<p>${describeKeptValue(offer)} ${ONLY_IN_A_NEW_RUN}</p>`
  const back = offer.from ? `, and go back to “${offer.from.after}”` : ''
  return html`<p>${describeKeptValue(offer)}</p>
    <label><input type="checkbox" name=${fieldFor(offer.name)} /> Take the new value of ${offer.name}${back}</label>`
}

function cautionView(caution: string): unknown {
  return html`<p class="sg-message">${caution} See that it has the same target.</p>
    <label class="sg-field">Reason for the changed rollback <input name="reason" autocomplete="off" required /></label>`
}

/** Shows how the file has changed since the run took its text, and offers to take the new one. */
export function changesView(notebook: RunOnShow & Offering & Pick<Notebook, 'changes'>, { seen }: RunState): unknown {
  const { changes = {}, isBusy, isAborting } = notebook
  const { difference, version = '', added = [], offers = [], refusal, from, caution } = changes
  if (isBusy || isAborting || !(difference ?? refusal)) return nothing
  const steps = notebook.choices.flatMap(({ id, steps = [] }) => (id === 'from' ? steps : []))
  const isBarred = (key?: string): boolean => steps.some((each) => each.stepRun.key === key && each.isBarred)
  const mayBeBarred = [from, ...offers.map((offer) => offer.from?.before)].some(isBarred)
  const submit = onSubmit(async (form) => {
    const taken = offers.filter(({ name }) => new FormData(form).has(fieldFor(name)))
    const given = await readFields(form, added)
    const inputs = { ...given, ...Object.fromEntries(taken.map(({ name, offered }) => [name, offered])) }
    const key = taken[0]?.from?.before ?? from
    const pastIrreversible = isBarred(key) ? textOf(form, 'past') : undefined
    const reason = caution && textOf(form, 'reason')
    const back = key ? { key, pastIrreversible } : undefined
    return given && notebook.ask({ type: 'reload', version, inputs, reason, seen, from: back })
  })
  const lines = difference
    ?.split('\n')
    .map((line) => html`<span data-mark=${MARKS[line.charAt(0)] ?? nothing}>${line}</span>`)
  const offer = html`${keyed(version, [
      ...added.map((input) => fieldView('reload', input, undefined)),
      ...offers.map(offerView),
      mayBeBarred ? pastIrreversibleField('reload', 'Going back passes a step that cannot be undone.') : nothing,
      caution ? cautionView(caution) : nothing,
    ])}
    <div class="sg-actions">
      <button class="sg-button">${from ? `Go back to “${from}”, and take the new text` : 'Take the new text'}</button>
      <span class="sg-note">Nothing runs. The record keeps both texts.</span>
    </div>`
  return html`<form
    class="sg-panel sg-form sg-changes"
    aria-label="Changes to the file"
    tabindex="-1"
    @submit=${submit}
  >
    <p><strong>The file has changed.</strong> Until you take the new text, every other button runs the old one.</p>
    ${lines ? html`<pre tabindex="0">${lines}</pre>` : nothing}
    ${refusal ? html`<p class="sg-message">${refusal}</p>` : nothing} ${refusal && !from ? nothing : offer}
  </form>`
}
