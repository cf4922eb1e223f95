import { html, nothing, type TemplateResult } from 'lit-html'
import { nameOfActor } from '../../report/actor.ts'
import type { RunState } from '../../run/state/state.ts'
import { onSubmit, textOf } from './controls.ts'
import type { Asking } from './run-page.ts'
import { formatTime } from './words.ts'

export function notesView(page: Asking, state: RunState): TemplateResult {
  // What was typed outlasts the refresh that follows a change of the run's text.
  const draft = `stepgate-note ${state.created.run}`
  const keep = ({ target }: Event): void => sessionStorage.setItem(draft, (target as HTMLInputElement).value)
  const submit = onSubmit(async (form) => {
    await page.ask({ type: 'note', text: textOf(form, 'note') })
    if (page.problem !== undefined) return
    sessionStorage.removeItem(draft)
    form.reset()
    page.changed()
  })
  const notes = state.notes.map(
    ({ at, by, text }) =>
      html`<p class="sg-run-note"><span class="sg-note">${formatTime(at)}, ${nameOfActor(by)}:</span> ${text}</p>`,
  )
  return html`${notes.length ? notes : nothing}
    <form class="sg-form" @submit=${submit}>
      <label for="sg-note">A note for the record</label>
      <div class="sg-actions">
        <input
          id="sg-note"
          name="note"
          value=${sessionStorage.getItem(draft) ?? ''}
          @input=${keep}
          autocomplete="off"
          required
        />
        <button class="sg-button">Add note</button>
      </div>
    </form>`
}
