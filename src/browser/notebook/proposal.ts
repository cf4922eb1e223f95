import { html, nothing } from 'lit-html'
import type { CellProgress } from '../views/parts.ts'
import { button } from '../views/controls.ts'
import type { Notebook } from './notebook.ts'

/** Offers an `expect` block for the output of a cell that has none. */
export function proposalView(
  notebook: Pick<Notebook, 'proposal' | 'propose' | 'report'>,
  { attempt }: CellProgress,
): unknown {
  if (attempt?.result?.outcome !== 'passed' || attempt.cell.expectations.length) return nothing
  const { proposal } = notebook
  if (proposal?.attempt !== attempt.id)
    return html`<div class="sg-proposal">
      <button type="button" class="sg-link" @click=${() => notebook.propose(attempt.id)}>
        Propose an expect block
      </button>
    </div>`
  const copy = (): Promise<void> =>
    navigator.clipboard
      .writeText(proposal.block)
      .catch(() => notebook.report('This browser would not copy. Select the block instead.'))
  return html`<div class="sg-proposal">
    <pre tabindex="0">${proposal.block}</pre>
    <div class="sg-actions">
      ${button('Copy the block', copy)}<span class="sg-note" role="status">${proposal.evidence}</span>
    </div>
  </div>`
}
