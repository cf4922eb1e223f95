import { html, nothing } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import { matchedTroubles, runningContingency } from '../../run/progress/contingencies.ts'
import { describeLockTrouble } from '../../run/progress/lock.ts'
import { textAt } from '../../run/state/lookup.ts'
import type { RunState, StepRun, StepStatus } from '../../run/state/state.ts'
import { runStatus, stepRunsOf, statusOf } from '../../run/progress/status.ts'
import { button, requestButton } from './controls.ts'
import type { RunPage } from './run-page.ts'
import { iconView, wordFor } from './status.ts'
import { debtsInWords, nameOf, numberOf } from './words.ts'

export interface Standing {
  status: StepStatus
  headline: string
  detail: string
  actions?: unknown
}

/** What the bar shows that is particular to the notebook, or to copy and paste. */
export interface BarParts {
  notices: (string | false | undefined)[]
  /** This replaces the run's own standing, for example before the run has started. */
  standing?: Standing
  /** These buttons come before the others, whatever the run is doing. */
  actions?: unknown
  /** How to begin another run, once this one is over. */
  newRun?: unknown
  isRehearsal?: boolean
}

export const READ_ONLY: Standing = { status: 'locked', headline: 'Read only', detail: 'Nothing can be run from here.' }
const ENDINGS: StepStatus[] = ['passed', 'attested', 'overridden', 'skipped']

/** The bar is always in view. It shows where the run stands, what to do next, and Stop, which never moves. */
export function barView(page: RunPage): unknown {
  const notices = noticesOf(page)
  if (!page.state && !notices.length) return nothing
  const { status, headline, detail, actions } = standingOf(page)
  const debts = page.state ? debtsInWords(page.state) : []
  const stop = (): unknown => page.ask({ type: 'stop' })
  return html`<section class="sg-bar" aria-label="Run" data-status=${status}>
    <div role="alert">${notices.map((notice) => html`<p class="sg-notice">${notice}</p>`)}</div>
    ${debts.length ? html`<p class="sg-notice sg-debts" tabindex="0"><strong>Owed:</strong> ${debts.join(' ')}</p>` : nothing}
    <div class="sg-bar-row">
      <div class="sg-bar-status" role="status" tabindex="-1">
        ${iconView(status)}
        <p><strong>${headline}</strong> <span>${detail}</span></p>
      </div>
      <div class="sg-actions">
        ${page.barParts().actions} ${actions}
        <button type="button" class="sg-button sg-stop" ?disabled=${!page.allows({ type: 'stop' })} @click=${stop}>
          Stop
        </button>
      </div>
    </div>
  </section>`
}

export function headlineOf(page: RunPage): string {
  return standingOf(page).headline
}

function standingOf(page: RunPage): Standing {
  const { state, current } = page
  const { standing } = page.barParts()
  if (standing || !state) return standing ?? READ_ONLY
  if (page.isAborting) return standingWhileAborting(page, state)
  return current && page.isUnderWay ? standingAt(page, state, current) : standingAtEnd(page, state)
}

function standingAt(page: RunPage, state: RunState, stepRun: StepRun): Standing {
  const step = `Step ${numberOf(state, stepRun)}`
  const detail = `${nameOf(state, stepRun)}${stepRun.step.irreversible ? ' (irreversible)' : ''}`
  const status = statusOf(state, stepRun)
  const show = button('Show step', () => page.goTo(stepRun))
  const isLockWanted = stepRun.question?.kind === 'lock'
  if (page.isBusy) {
    if (state.isPasted) return { status, headline: `${step} waits for its output`, detail, actions: show }
    if (isLockWanted) return { status: 'locked', headline: `${step} waits for the lock`, detail, actions: show }
    const isHung = stepRun.parts.some(({ attempt = 0 }) => page.link?.watches.get(attempt)?.isHung)
    if (isHung) return { status: 'unknown', headline: `${step} may be stuck`, detail, actions: show }
    return { status: 'running', headline: `${step} is running`, detail }
  }
  const abort = abortButton(page, 'Abort…', true)
  const skip = requestButton(page, 'Skip', { type: 'skip', slot: stepRun.key, seen: state.seen })
  const stopped = { status, detail, actions: [show, skip, abort] }
  if (status === 'failed') return { ...stopped, headline: `${step} failed` }
  if (status === 'unknown') return { ...stopped, headline: `${step} has an unknown outcome` }
  if (isLockWanted && state.lockTrouble?.kind === 'lost') return { ...stopped, headline: `${step} has lost its lock` }
  if (stepRun.question && !isLockWanted) return { ...stopped, headline: `${step} needs you` }
  if (state.isPasted) return { ...stopped, headline: `${step} is next` }

  const run = { type: 'run', slot: stepRun.key, seen: state.seen } as const
  const actions = [
    requestButton(page, 'Run step', { ...run, pace: 'step' }, true),
    requestButton(page, 'Run on', { ...run, pace: 'on' }),
    skip,
    abort,
  ]
  return { status, headline: `${step} is ${stepRun.values ? 'paused' : 'next'}`, detail, actions }
}

/** This button aborts nothing. It only opens or closes the section that explains what aborting would do. */
function abortButton(page: RunPage, label: string, isWanted: boolean): unknown {
  const press = (): void => page.considerAbort(isWanted)
  return keyed(label, button(label, press))
}

function standingWhileAborting(page: RunPage, state: RunState): Standing {
  if (!state.isAborting) {
    const actions = abortButton(page, 'Keep the run', false)
    return { status: 'overridden', headline: 'Abort this run?', detail: 'Nothing has been undone or ended.', actions }
  }
  const stepRun = runningContingency(state)?.act?.stepRun
  if (page.isBusy) return { status: 'running', headline: 'Rolling back', detail: stepRun ? nameOf(state, stepRun) : '' }
  const detail = 'A rollback has run, so the run cannot go on.'
  const actions = button('Show rollbacks', () => document.querySelector('.sg-abort')?.scrollIntoView())
  return { status: 'overridden', headline: 'Finish aborting', detail, actions }
}

function standingAtEnd(page: RunPage, state: RunState): Standing {
  const phases = stepRunsOf(state).map(({ phase }) => phase)
  const counts = ENDINGS.flatMap((status) => {
    const count = phases.filter((phase) => phase === status).length
    return count ? `${count} ${wordFor(status).toLowerCase()}` : []
  })
  const detail = counts.join(', ')
  const actions = page.barParts().newRun
  if (runStatus(state) === 'aborted') return { status: 'failed', headline: 'Run aborted', detail, actions }
  return { status: phases.includes('overridden') ? 'overridden' : 'passed', headline: 'Run complete', detail, actions }
}

function noticesOf(page: RunPage): string[] {
  const { problem, state, current } = page
  const symptoms =
    state && current?.phase === 'running'
      ? matchedTroubles(state, current).map(({ title }) => textAt(state, current, title))
      : []
  const notices = [
    ...page.barParts().notices,
    state && describeLockTrouble(state),
    ...symptoms.map((title) => `The output shows a known symptom: ${title}`),
    problem,
  ]
  return [...new Set(notices.filter((notice) => typeof notice === 'string'))]
}
