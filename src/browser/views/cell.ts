import { html, nothing, type TemplateResult } from 'lit-html'
import type { ShownLine, Verdict } from '../../expect/output/verdict.ts'
import { outcomeOf } from '../../run/progress/parts.ts'
import { textAt } from '../../run/state/lookup.ts'
import type { Attempt, RunState, StepRun } from '../../run/state/state.ts'
import { drawChecklist } from './checklist.ts'
import { mount, setText } from './mount.ts'
import type { CellProgress, ShownCell } from './parts.ts'
import type { RunFeed, RunPage } from './run-page.ts'
import { statusView } from './status.ts'
import { formatElapsed } from './words.ts'

/** A shorter pause is not worth a mention, and would make the caption flicker. */
const NOTABLE_SILENCE_MS = 3000
const MARKS = {
  match: { sign: '✓', word: 'matched' },
  mismatch: { sign: '✗', word: 'mismatch' },
  gap: { sign: '⋮', word: 'left out' },
}

/** Draws a cell's status, output and verdicts. `control` goes at the end of its caption. */
export function drawCell(
  page: Pick<RunPage, 'link' | 'state' | 'cellView'>,
  element: HTMLElement,
  expectations: HTMLElement[],
  shown: ShownCell,
  control?: unknown,
): void {
  const { link, state } = page
  const { attempt, stepRun, status } = shown
  const id = String(attempt?.id ?? '')
  if (element.dataset.attempt !== id) element.dataset.attempt = id
  mount(element.firstElementChild, 'beforeend', link && [cellStatusView(link, shown), control])
  const notes = attempt?.result?.notes?.map((note) => html`<p class="sg-cell-note">${note}</p>`)
  mount(element, 'beforeend', [placeView(shown), state && failureView(state, shown), page.cellView(shown), notes])
  for (const [position, expectation] of expectations.entries()) {
    const verdict = link && verdictOf(link, shown, position)
    expectation.toggleAttribute('data-judged', verdict !== undefined)
    const isListed = drawChecklist(expectation, verdict, status === 'running')
    mount(expectation, 'beforeend', verdict && verdictView(verdict, status === 'running', isListed))
  }
  const host = element.querySelector<HTMLElement>('[data-host]')
  const written = host?.dataset.host
  if (written) setText(host, attempt?.host ?? (state && stepRun ? textAt(state, stepRun, written) : written))
}

function placeView({ attempt }: CellProgress): unknown {
  if (!attempt?.cell.promptHost) return nothing
  return html`<p class="sg-cell-note">
    Started ${attempt.host ? `on ${attempt.host}` : 'here, and not on that host'}.
  </p>`
}

/** A failure leads with what differs, and its output follows. One that comes again says so, since it looks the same. */
function failureView({ attempts }: RunState, { status, attempt }: CellProgress): unknown {
  if (status === 'pending' || !attempt?.result?.message) return nothing
  const { key, part, contingency, endedAt = 0 } = attempt
  const own = attempts.filter((each) => each.key === key && each.part === part && each.contingency === contingency)
  const count = own.length - 1 - own.findLastIndex(({ result }) => result?.outcome !== 'failed')
  const again = count > 1 ? `Failed ${count} times, last at ${new Date(endedAt).toLocaleTimeString()}. ` : ''
  return html`<p class="sg-message sg-cell-message">${again}${attempt.result.message}</p>`
}

export function progressOfPart({ attempts }: RunState, stepRun: StepRun, part: number): CellProgress {
  const { status = 'pending', attempt = 0 } = stepRun.parts[part] ?? {}
  const isAskedAgain = stepRun.question && 'part' in stepRun.question && stepRun.question.part === part
  return { status: isAskedAgain ? 'pending' : status, attempt: attempts[attempt - 1] }
}

export function progressOfAttempt(attempt: Attempt | undefined): CellProgress {
  return { status: attempt ? outcomeOf(attempt) : 'pending', attempt }
}

function cellStatusView(link: RunFeed, { status, attempt }: CellProgress): unknown {
  if (status === 'pending') return nothing
  if (status === 'stale') return statusView('waiting', 'Passed earlier, and runs again before the action')
  // Without a result, nobody knows how long it ran.
  if (!attempt || (status !== 'running' && !attempt.result)) return statusView(status)

  const { startedAt, endedAt = Date.now(), result } = attempt
  const silence = endedAt - (link.watches.get(attempt.id)?.silentSince ?? endedAt)
  const facts = [
    result?.exit || (result?.exit === 0 && status === 'collected') ? `exit ${result.exit}` : '',
    result && result.tries > 1 ? `${result.tries} tries` : '',
    result && endedAt - startedAt < 1000 ? '' : formatElapsed(endedAt - startedAt),
    silence >= NOTABLE_SILENCE_MS ? `silent for ${formatElapsed(silence)}` : '',
  ]
  return html`<span>${facts.filter(Boolean).join(' · ')}</span>${statusView(status)}`
}

/** The verdict of the cell's latest attempt, or while it is polled, of its latest try. */
function verdictOf(link: RunFeed, { status, attempt }: CellProgress, index: number): Verdict | undefined {
  if (!attempt || status === 'pending' || status === 'unknown') return undefined
  return (attempt.result ?? link.polling.get(attempt.id)?.last)?.verdicts[index]
}

/** Shows seen output, beside what is expected unless that `isListed` above. While `isPolling`, a mismatch is no failure. */
function verdictView({ ok, expected, seen }: Verdict, isPolling: boolean, isListed: boolean): TemplateResult {
  const mismatch = isPolling ? statusView('running', 'Not yet') : statusView('failed', 'Does not match')
  return html`<div class="sg-verdict" data-ok=${ok} ?data-polling=${isPolling}>
    ${isListed ? nothing : sideView('Expected', expected, nothing)}
    ${sideView('Seen', seen, ok ? statusView('passed', 'Matches') : mismatch)}
  </div>`
}

function sideView(name: string, lines: ShownLine[], outcome: unknown): TemplateResult {
  return html`<div class="sg-side" role="group" aria-label=${name}>
    <p class="sg-side-head">${name} ${outcome}</p>
    <div class="sg-lines" tabindex="0">
      ${lines.length ? lines.map(lineView) : html`<p class="sg-note">No output</p>`}
    </div>
  </div>`
}

function lineView({ text, mark }: ShownLine): TemplateResult {
  const sign = mark ? html`<span role="img" aria-label=${MARKS[mark].word}>${MARKS[mark].sign}</span>` : nothing
  return html`<div class="sg-line" data-mark=${mark ?? nothing}>${sign}<samp>${text}</samp></div>`
}
