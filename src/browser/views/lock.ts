import { html, nothing, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import { capitalise } from '../../plan/wording.ts'
import { UNLOCKING, WAYS_ON } from '../../report/ways-on.ts'
import type { Question } from '../../run/state/events.ts'
import { lockWayOf } from '../../run/progress/lock.ts'
import type { RunState } from '../../run/state/state.ts'
import { reasonForm } from './controls.ts'
import type { RunPage } from './run-page.ts'

const WARNINGS = {
  unlock: 'Its work may be half done, and a cell that it is running goes on. It will start no further action.',
  waive: 'Until the lock answers again, nothing keeps a run on another machine out.',
  retake: 'Another run may have changed things since. The next step that you run waits for the lock.',
}

/** Shows why the step waits for the lock, and what a person can do about it. */
export function lockView(
  page: RunPage,
  state: RunState,
  { text, holder }: Extract<Question, { kind: 'lock' }>,
): TemplateResult {
  const isQueued = page.isBusy && !state.lockTrouble
  const unlock = (reason: string): unknown => holder && page.unlock?.(holder, reason)
  const words = { id: 'unlock', summary: capitalise(UNLOCKING), note: WARNINGS.unlock, label: 'Unlock' }
  return html`<div class="sg-panel sg-recovery" role="group" aria-label="Lock" tabindex="-1">
    ${standingView(page, state, text)} ${lockWayView(page, state)}
    ${isQueued && holder ? keyed(holder, reasonForm({ ...words, isDangerous: true }, unlock)) : nothing}
  </div>`
}

/** Offers to ask again for a lost lock, or to go on without a lock that is out of reach. */
export function lockWayView(page: RunPage, state: RunState): unknown {
  const way = lockWayOf(state)
  if (!way) return nothing
  const { label, meaning } = WAYS_ON[way]
  const words = { id: way, summary: capitalise(meaning), note: WARNINGS[way], label, isDangerous: true }
  const decide = (reason: string): unknown => page.ask({ type: 'lock', way, reason })
  return keyed(way, reasonForm(words, decide))
}

function standingView({ isBusy }: RunPage, { lockTrouble }: RunState, text: string): TemplateResult {
  if (lockTrouble?.kind === 'lost') return html`<p><strong>No further action starts.</strong> ${text}</p>`
  if (!isBusy) return html`<p><strong>This run is not in the queue for its lock.</strong> Run the step to join it.</p>`
  return lockTrouble
    ? html`<p><strong>Waiting for the lock to answer.</strong> ${text}</p>
        <p>This step goes on by itself once it does.</p>`
    : html`<p><strong>In the queue for the lock.</strong> ${text}</p>
        <p>This step starts by itself when its turn comes. Stop leaves the queue.</p>`
}
