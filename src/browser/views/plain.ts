// The offers that only plain Markdown has.
import { html, nothing } from 'lit-html'
import { offeredSections } from '../../plan/plain.ts'
import { inWords } from '../../plan/template.ts'
import type { RunState } from '../../run/state/state.ts'
import { button } from './controls.ts'

/** Leads to the sections that the document has for when things go wrong. */
export function offeredView({ created }: RunState): unknown {
  const show = (id: string): void => {
    const details = document.querySelector<HTMLDetailsElement>(`sg-symptom[data-symptom="${CSS.escape(id)}"] > details`)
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
