import { html, nothing, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import type { Verdict } from '../../expect/verdict.ts'
import type { Attempt, PartState, RunState, Slot } from '../../run/state.ts'
import type { Polling } from '../../run/wire.ts'
import type { RunLink } from '../notebook/link.ts'
import { watchView } from './processes.ts'
import type { Notebook } from '../notebook/notebook.ts'
import { statusView } from './status.ts'
import { formatDuration } from './words.ts'

/** A shorter pause is not worth a mention, and would make the caption flicker. */
const NOTABLE_SILENCE_MS = 3000

/** Where one cell or confirmation stands, be it a step's, a symptom's or a rollback's. */
export interface Progress {
  status: PartState['status']
  attempt?: Attempt
}

export function progressOfPart({ attempts }: RunState, slot: Slot, part: number): Progress {
  const { status = 'pending', attempt = 0 } = slot.parts[part] ?? {}
  const isAskedAgain = slot.question?.kind === 'attest' && slot.question.part === part
  return { status: isAskedAgain ? 'pending' : status, attempt: attempts[attempt - 1] }
}

export function progressOfAttempt(attempt: Attempt | undefined): Progress {
  if (!attempt) return { status: 'pending' }
  return { status: attempt.result?.outcome ?? (attempt.endedAt === undefined ? 'running' : 'unknown'), attempt }
}

export function cellStatusView(link: RunLink, { status, attempt }: Progress): unknown {
  if (status === 'pending') return nothing
  if (status === 'stale') return statusView('waiting', 'Passed earlier, and runs again before the action')
  // Without a result, nobody knows how long it ran.
  if (!attempt || (status !== 'running' && !attempt.result)) return statusView(status)

  const { startedAt, endedAt = Date.now(), result } = attempt
  const silence = endedAt - (link.watches.get(attempt.id)?.silentSince ?? endedAt)
  const facts = [
    result?.exit ? `exit ${result.exit}` : '',
    result && result.tries > 1 ? `${result.tries} attempts` : '',
    result && endedAt - startedAt < 1000 ? '' : formatDuration(endedAt - startedAt),
    silence >= NOTABLE_SILENCE_MS ? `silent for ${formatDuration(silence)}` : '',
  ]
  return html`<span>${facts.filter(Boolean).join(' · ')}</span>${statusView(status)}`
}

export function outputView(notebook: Notebook, link: RunLink, { status, attempt }: Progress): unknown {
  if (!attempt) return nothing
  const isRunning = status === 'running'
  const polling = isRunning ? link.polling.get(attempt.id) : undefined
  const watch = isRunning ? link.watches.get(attempt.id) : undefined
  const output = isRunning ? link.outputs.running(attempt) : link.outputs.ended(attempt)
  // Where the check passed, what it saw is just below, and need not be read twice.
  const isRepeated = attempt.result?.outcome === 'passed' && attempt.result.verdicts.length > 0
  // A step's failure is explained in its panel, which a symptom or a rollback does not have.
  const message = attempt.aside && attempt.result?.message
  return keyed(
    attempt.id,
    html`${polling ? pollingView(polling) : nothing}
      <details class="sg-output" ?open=${!isRepeated}>
        <summary>${isRunning ? 'Terminal' : 'Output'}</summary>
        ${output}
      </details>
      ${watch ? watchView(notebook, watch) : nothing}
      ${message ? html`<p class="sg-message sg-cell-message">${message}</p>` : nothing}
      ${attempt.result?.notes?.map((note) => html`<p class="sg-cell-note">${note}</p>`)}`,
  )
}

/** The verdict of the cell's latest attempt, or while it is polled, of its latest try. */
export function verdictOf(link: RunLink, { status, attempt }: Progress, index: number): Verdict | undefined {
  if (!attempt || status === 'pending' || status === 'unknown') return undefined
  return (attempt.result ?? link.polling.get(attempt.id)?.last)?.verdicts[index]
}

function pollingView({ tries, deadline, stableAt, last }: Polling): TemplateResult {
  const left = (until: number): string => formatDuration(until - Date.now())
  const isExplained = last?.verdicts.some(({ ok }) => !ok)
  const latest = stableAt ? `Passing, and must hold for ${left(stableAt)} more.` : isExplained ? '' : last?.message
  return html`<p class="sg-polling"><strong>Attempt ${tries} · ${left(deadline)} left</strong> ${latest}</p>`
}
