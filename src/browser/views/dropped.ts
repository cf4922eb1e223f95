import { html, nothing, type TemplateResult } from 'lit-html'
import { repeat } from 'lit-html/directives/repeat.js'
import { capitalise } from '../../plan/wording.ts'
import { rollbackCells } from '../../run/actions/acts.ts'
import { itemsNotRetried } from '../../run/progress/set-aside.ts'
import { openRollbacks, undoingsOf } from '../../run/progress/undoing.ts'
import { inputsLacking } from '../../run/progress/unset-variables.ts'
import { dropsOf, nameOfItems } from '../../run/state/drops.ts'
import type { RunState } from '../../run/state/state.ts'
import { type BodyOf, offerView } from './abort.ts'
import { explainedChoices } from './choices.ts'
import { lackView } from './fields.ts'
import type { ValueEntry } from './run-page.ts'

/** Lists the items that were set aside, the rollbacks that have run for an item, and what can still be done for them. */
export function droppedView(page: ValueEntry, state: RunState, bodyOf: BodyOf): unknown {
  const drops = dropsOf(state)
  const notRetried = itemsNotRetried(state)
  if (page.isAborting || state.isAborted || !(drops.length || notRetried.length || state.undoneForItems.size))
    return nothing
  const undone = undoingsOf(state).filter(({ act }) => state.undoneForItems.has(act))
  const cells = page.choices.flatMap(({ request }) =>
    request && 'items' in request ? openRollbacks(state, request.items).flatMap(({ act }) => rollbackCells(act)) : [],
  )
  const lacking = cells.length ? inputsLacking(state, cells, page.link?.lostInputs) : []
  const retry = page.choices.find(({ id }) => id === 'retry-dropped')
  const entry = ({ items, stepRun, by }: (typeof drops)[number]): TemplateResult =>
    html`<li>
      <code>${nameOfItems(items)}</code>, at “${stepRun.step.id}”, ${by ? `by ${by.user}` : 'as its loop tolerates'}:
      ${stepRun.message}
    </li>`
  return html`<section class="sg-dropped" aria-labelledby="sg-dropped-title">
    <h2 id="sg-dropped-title">Items set aside</h2>
    <ul>
      ${drops.map(entry)}
      ${notRetried.map(({ items, reason }) => html`<li><code>${nameOfItems(items)}</code>: ${reason}</li>`)}
    </ul>
    ${repeat(
      undone,
      ({ act }) => act.id,
      (offer, index) => offerView(page, state, offer, index, false, bodyOf),
    )}
    ${lacking.length ? lackView(page, 'dropped', lacking) : explainedChoices(page, 'dropped')}
    ${
      retry
        ? html`<p>${capitalise(retry.meaning)}. ${retry.warning}</p>
            <pre>stepgate ${retry.command}</pre>`
        : nothing
    }
  </section>`
}
