import { html, nothing, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import type { Polling } from '../../run/protocol/messages.ts'
import type { CellProgress } from '../views/cell.ts'
import type { RunPage } from '../views/run-page.ts'
import { formatElapsed } from '../views/words.ts'
import type { RunLink } from './link.ts'
import { watchView } from './processes.ts'

export function outputView(page: RunPage, link: RunLink, { status, attempt }: CellProgress): unknown {
  if (!attempt) return nothing
  const isRunning = status === 'running'
  const polling = isRunning ? link.polling.get(attempt.id) : undefined
  const watch = isRunning ? link.watches.get(attempt.id) : undefined
  const output = isRunning ? link.outputs.running(attempt) : link.outputs.ended(attempt)
  // Where the check passed, what it saw is just below, and need not be read twice.
  const isRepeated = attempt.result?.outcome === 'passed' && attempt.result.verdicts.length > 0
  return keyed(
    attempt.id,
    html`${polling ? pollingView(polling) : nothing}
      <details class="sg-output" ?open=${!isRepeated}>
        <summary>${isRunning ? 'Terminal' : 'Output'}</summary>
        ${output}
      </details>
      ${watch ? watchView(page, watch) : nothing}`,
  )
}

function pollingView({ tries, deadline, stableAt, last }: Polling): TemplateResult {
  const left = (until: number): string => formatElapsed(until - Date.now())
  const isExplained = last?.verdicts.some(({ ok }) => !ok)
  const latest = stableAt ? `Passing, and must hold for ${left(stableAt)} more.` : isExplained ? '' : last?.message
  return html`<p class="sg-polling"><strong>Attempt ${tries} · ${left(deadline)} left</strong> ${latest}</p>`
}
