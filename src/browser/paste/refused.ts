import { html, nothing, type TemplateResult } from 'lit-html'
import type { RefusedText } from '../../paste/reopen.ts'
import type { ReportFormat } from '../../report/record.ts'
import { rollbackCells } from '../../run/actions/acts.ts'
import { openRollbacks, type Undoing } from '../../run/progress/undoing.ts'
import { underGiven } from '../../run/state/given.ts'
import { valuesOf } from '../../run/state/lookup.ts'
import { textIn } from '../../run/state/values.ts'
import { reasonForm } from '../views/controls.ts'
import { reportButtons } from '../views/reports.ts'
import { valuesView } from '../views/setup.ts'
import type { PastePage } from './page.ts'

const CHANGED_ROLLBACK = {
  id: 'rollback',
  summary: 'Go on with the changed rollback',
  note: 'Compare it with the run’s own first, and see that it has the same target. It goes on record.',
  label: 'Take the new text',
  isDangerous: true,
}

/** Stands in place of the run. The article shows other code than the run has, so no cell is offered. */
export function refusedView(
  page: Pick<PastePage, 'renderReport' | 'report' | 'goOnWith'>,
  run: RefusedText,
): TemplateResult {
  const { state, refusal } = run
  const rollbackView = ({ act }: Undoing): TemplateResult => {
    const { variables } = underGiven(valuesOf(state, act.stepRun), act.given)
    const known = [...variables].flatMap(([name, variable]): [string, string][] => {
      const text = textIn(variable)
      return text === undefined ? [] : [[name, text]]
    })
    return html`<details>
      <summary>${act.stepRun.key}</summary>
      ${valuesView(known)}
      ${rollbackCells(act).map(({ code, host }) => html`<pre tabindex="0">${host && `# on ${host}\n`}${code}</pre>`)}
    </details>`
  }
  const rollbacks = openRollbacks(state).map(rollbackView)
  const render = (format: ReportFormat): Promise<string> => page.renderReport(run, format)
  return html`<div class="sg-panel sg-recovery sg-copy" role="group" aria-label="A changed runbook" tabindex="-1">
    <p><strong>The runbook has been published again, and your run cannot take the new text.</strong> ${refusal}</p>
    <p>
      Your progress is kept, and goes on once the author has put that right. Or save the report and press Reset, which
      undoes nothing.
    </p>
    ${rollbacks.length ? html`<p>To undo by hand, these are the rollbacks that the run had, newest first:</p>` : nothing}
    ${rollbacks}
    ${run.needsReason ? reasonForm(CHANGED_ROLLBACK, (reason) => page.goOnWith(run.progress, reason)) : nothing}
    ${reportButtons(state.created.run, render, (problem) => page.report(problem))}
  </div>`
}
