import { html, nothing } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import { describeShellDifference } from '../../plan/shell.ts'
import { reasonForm } from '../views/controls.ts'
import type { Notebook } from './notebook.ts'

const WORDS = {
  id: 'shell',
  summary: 'Go on with these values',
  note: 'It goes on record. Approvals are asked for again, and what has acted is still undone with the values that it had.',
  label: 'Accept this shell',
  isDangerous: true,
}

/** Says how the shell that the runner was started from differs from the run's, and offers to accept it. */
export function shellView(notebook: Notebook): unknown {
  const { link, isBusy, isAborting } = notebook
  const differences = link?.shellDifferences ?? []
  if (!differences.length || isBusy) return nothing
  const accept = (reason: string): unknown => notebook.ask({ type: 'accept-shell', reason, isForRollback: isAborting })
  return html`<div class="sg-panel sg-recovery" role="group" aria-label="Another shell" tabindex="-1">
    <p><strong>No cell starts.</strong> The server’s shell may be meant for another target than the run’s:</p>
    <ul>
      ${differences.map((difference) => html`<li>${describeShellDifference(difference)}.</li>`)}
    </ul>
    ${keyed(JSON.stringify(differences), reasonForm(WORDS, accept))}
  </div>`
}
