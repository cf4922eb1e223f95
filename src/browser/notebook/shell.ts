import { html, nothing } from 'lit-html'
import { differencesView } from '../views/shell.ts'
import type { Notebook } from './notebook.ts'

/** Says how the shell that the runner was started from differs from the run's, and offers to accept it. */
export function shellView(notebook: Pick<Notebook, 'link' | 'isBusy' | 'isAborting' | 'ask'>): unknown {
  const { link, isBusy, isAborting } = notebook
  const differences = link?.shellDifferences ?? []
  if (!differences.length || isBusy) return nothing
  const accept = (reason: string): unknown => notebook.ask({ type: 'accept-shell', reason, isForRollback: isAborting })
  return html`<div class="sg-panel sg-recovery" role="group" aria-label="Another shell" tabindex="-1">
    <p><strong>No cell starts.</strong> The server’s shell may be meant for another target than the run’s:</p>
    ${differencesView(differences, accept)}
  </div>`
}
