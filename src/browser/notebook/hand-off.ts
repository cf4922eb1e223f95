import { html, nothing } from 'lit-html'
import { plural } from '../../expect/output/text.ts'
import type { RunState } from '../../run/state/state.ts'
import { button, onSubmit, textField, textOf } from '../views/controls.ts'
import type { Notebook } from './notebook.ts'

/** Offers to give the run to the team or, once that is done, says what its taker needs. */
export function handOffView(notebook: Notebook, { handOff, created }: RunState): unknown {
  if (handOff) {
    const { count } = handOff.files
    return html`<div class="sg-form sg-hand-off" role="group" aria-label="Hand-off">
      <p>
        ${handOff.isPushed ? 'Whoever goes on with this run gives' : 'The team may not have this run yet. To take it back, give'}
        this command:
      </p>
      <pre>stepgate take ${created.run}${count && handOff.isPushed ? ' --files DIR' : ''}</pre>
      ${count ? html`<p class="sg-note">Git does not carry the ${plural(count, 'file')} in <code>${handOff.runDir}</code>. Give the taker a copy of that folder.</p>` : nothing}
      ${handOff.isPushed ? nothing : html`<div>${button('Push it again', () => notebook.ask({ type: 'hand-off' }))}</div>`}
    </div>`
  }
  if (created.team === undefined || !notebook.allows({ type: 'hand-off' })) return nothing
  const submit = onSubmit((form) =>
    notebook.ask({ type: 'hand-off', to: textOf(form, 'to'), note: textOf(form, 'handOffNote') }),
  )
  return html`<details class="sg-hand-off">
    <summary>Hand this run off…</summary>
    <form class="sg-form" @submit=${submit}>
      ${textField('sg-hand-off-to', 'to', 'To whom', 'Anybody in the team can take it.')}
      ${textField('sg-hand-off-note', 'handOffNote', 'What they should know', 'This copy is then frozen, and the lock stays held.')}
      <div><button class="sg-button">Hand off</button></div>
    </form>
  </details>`
}
