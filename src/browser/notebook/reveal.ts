import { html, nothing, type TemplateResult } from 'lit-html'
import { guard } from 'lit-html/directives/guard.js'
import { until } from 'lit-html/directives/until.js'
import { describeHold, NO_LONGER_KEPT, type Watch } from '../../run/protocol/watch.ts'
import type { Attempt } from '../../run/state/state.ts'
import { transcriptOf } from '../terminal/transcript.ts'
import { button } from '../views/controls.ts'
import type { RunLink } from './link.ts'

const REVEALED = 'Revealed on this screen only. It may hold a secret, and is not recorded like this.'

/** Says that a cell's output is held back or withheld, and lets the operator see it on their own screen. */
export function revealView(
  changed: () => void,
  link: RunLink,
  { id, result }: Attempt,
  watch: Watch | undefined,
): unknown {
  if (watch?.heldBecause) {
    return link.reveals(id)
      ? html`<p class="sg-note sg-reveal">${REVEALED}</p>`
      : html`<p class="sg-hung">${describeHold(watch)}</p>
          ${buttons(changed, link, id)}`
  }
  if (!result?.isWithheld) return nothing
  if (!link.revealed.has(id)) return buttons(changed, link, id)
  const text = link.revealed.get(id)
  if (text === undefined)
    return html`<p class="sg-note sg-reveal">${NO_LONGER_KEPT}</p>
      ${buttons(changed, link)}`
  return html`<p class="sg-note sg-reveal">${REVEALED}</p>
    <div class="sg-revealed">${guard([text], () => until(transcriptOf(text)))}</div>`
}

function buttons(changed: () => void, link: RunLink, attempt?: number): TemplateResult {
  const reveal = (label: string, which?: number): TemplateResult =>
    button(label, () => {
      link.reveal(which)
      if (which === undefined && attempt !== undefined) link.reveal(attempt)
      changed()
    })
  return html`<div class="sg-actions sg-reveal">
    ${attempt === undefined ? nothing : reveal('Reveal on this screen', attempt)}
    ${link.reveals() ? nothing : reveal('Reveal for the whole run')}
  </div>`
}
