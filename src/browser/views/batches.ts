import { html, nothing } from 'lit-html'
import { inBatches, sizesOf } from '../../plan/batches.ts'
import { itemsOf } from '../../plan/items.ts'
import { fill, type Lookup, ValueError } from '../../plan/template.ts'
import { lookupFor } from '../../run/state/lookup.ts'
import type { Group, RunState } from '../../run/state/state.ts'
import { controlOf } from './fields.ts'
import { START_FORM } from './setup.ts'

/** Lists the batches that a loop would have, from the start form or from the run's values so far. */
export function batchesView(state: RunState, group: Group): unknown {
  const { node } = group
  if (node.kind !== 'loop' || !node.parallel || group.entry || state.created.retry) return nothing
  const form = document.getElementById(START_FORM) as HTMLFormElement | null
  const lookup: Lookup = (name) => {
    const input = state.created.plan.inputs.find((each) => each.name === name && !each.secret)
    return form ? input && controlOf(form, input)?.value : lookupFor(state, group)(name)
  }
  try {
    const items = itemsOf(node.of, lookup(node.of) ?? '')
    const batches = inBatches(items, sizesOf(fill(node.parallel, lookup), items.length))
    return html`<ol class="sg-batches" aria-label="Batches" tabindex="0" ?hidden=${!items.length}>
      ${batches.map((batch, index) => html`<li><strong>Batch ${index + 1}</strong> ${batch.join(', ')}</li>`)}
    </ol>`
  } catch (error) {
    // The form, or else the loop itself, says what is wrong with a value.
    if (error instanceof ValueError) return nothing
    throw error
  }
}
