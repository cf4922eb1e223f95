// The questions and offers that only plain Markdown has.
import { html, nothing } from 'lit-html'
import { offeredSections, cautionOf } from '../../plan/plain.ts'
import { inWords } from '../../plan/template.ts'
import { placesFor } from '../../report/plain.ts'
import type { RunState, StepRun } from '../../run/state/state.ts'
import { button, requestButton } from './controls.ts'
import type { RunPage } from './run-page.ts'

/** No answer is the primary one, since the document does not say which is right. */
export function choiceView(page: RunPage, { seen }: RunState, { key: slot, step }: StepRun): unknown {
  const cell = cautionOf(step)
  return html`<p><strong>${cell.doubt ? 'Is this meant to run?' : 'Where is this to run?'}</strong></p>
    <div class="sg-actions">
      ${placesFor(cell).map(([onHost, label]) => requestButton(page, label, { type: 'choose', slot, onHost, seen }))}
      ${requestButton(page, 'Skip it', { type: 'skip', slot, seen })}
    </div>`
}

/** Leads to the sections that the document has for when things go wrong. */
export function offeredView({ host }: RunPage, { created }: RunState): unknown {
  const show = (id: string): void => {
    const details = host.querySelector<HTMLDetailsElement>(`sg-trouble[data-trouble="${CSS.escape(id)}"] > details`)
    details?.toggleAttribute('open', true)
    details?.querySelector('summary')?.focus({ preventScroll: true })
    details?.scrollIntoView({ block: 'start' })
  }
  const buttons = offeredSections(created.plan).map(({ id, title }) =>
    button(`Show “${inWords(title)}”`, () => show(id)),
  )
  return buttons.length
    ? html`<div class="sg-actions"><span class="sg-note">For this, the document has:</span>${buttons}</div>`
    : nothing
}
