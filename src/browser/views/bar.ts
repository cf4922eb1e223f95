import { html, nothing } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import { matchedTroubles, runningAside } from '../../run/asides.ts'
import { describeLockTrouble } from '../../run/lock.ts'
import type { RunState, Slot, StepStatus } from '../../run/state.ts'
import { runStatus, slotsOf, statusOf } from '../../run/status.ts'
import { describeRehearsal } from '../../run/summary.ts'
import type { Notebook } from '../notebook/notebook.ts'
import { fallbackButton } from '../paste/fallback.ts'
import { newRunLink, requestButton } from './controls.ts'
import { START_FORM } from './setup.ts'
import { iconView, wordFor } from './status.ts'
import { debtsInWords, nameOf, numberOf, textAt } from './words.ts'

interface Standing {
  status: StepStatus
  headline: string
  detail: string
  actions?: unknown
}

const ENDINGS: StepStatus[] = ['passed', 'attested', 'overridden', 'skipped']

/** Always in view: where the run stands, what to do next, and Stop, which never moves. */
export function barView(notebook: Notebook): unknown {
  const notices = noticesOf(notebook)
  if (!notebook.state && !notices.length) return nothing
  const { status, headline, detail, actions } = standingOf(notebook)
  const debts = notebook.state ? debtsInWords(notebook.state) : []
  const stop = (): unknown => notebook.ask({ type: 'stop' })
  return html`<section class="sg-bar" aria-label="Run" data-status=${status}>
    <div role="alert">${notices.map((notice) => html`<p class="sg-notice">${notice}</p>`)}</div>
    ${debts.length ? html`<p class="sg-notice sg-debts" tabindex="0"><strong>Owed:</strong> ${debts.join(' ')}</p>` : nothing}
    <div class="sg-bar-row">
      <div class="sg-bar-status" role="status" tabindex="-1">
        ${iconView(status)}
        <p><strong>${headline}</strong> <span>${detail}</span></p>
      </div>
      <div class="sg-actions">
        ${notebook.outage ? fallbackButton(notebook) : nothing} ${actions}
        <button type="button" class="sg-button sg-stop" ?disabled=${!notebook.allows({ type: 'stop' })} @click=${stop}>
          Stop
        </button>
      </div>
    </div>
  </section>`
}

export function headlineOf(notebook: Notebook): string {
  return standingOf(notebook).headline
}

function standingOf(notebook: Notebook): Standing {
  const { state, link, current } = notebook
  if (!state)
    return {
      status: 'locked',
      headline: 'Read only',
      detail: 'Nothing can be run from here.',
      actions: notebook.outage || notebook.offer?.problem ? nothing : newRunLink(notebook),
    }
  if (!link) {
    if (notebook.startedElsewhere && !notebook.isAsking) {
      const actions = html`<a class="sg-button" data-primary href="?run=${notebook.startedElsewhere}"
        >Follow that run</a
      >`
      return {
        status: 'waiting',
        headline: 'Started elsewhere',
        detail: 'A run of this runbook has just begun.',
        actions,
      }
    }
    const actions = html`<button class="sg-button" data-primary form=${START_FORM}>
      ${notebook.offer ? 'Start rehearsal' : 'Start run'}
    </button>`
    const headline = notebook.isAsking ? 'Starting' : 'Not started'
    return { status: notebook.isAsking ? 'running' : 'waiting', headline, detail: state.created.plan.title, actions }
  }
  if (!link.isLive) {
    return { status: 'unknown', headline: 'Not connected', detail: 'Losing this page stops no cell. Trying again…' }
  }
  if (notebook.isAborting) return aborting(notebook, state)
  return current && notebook.isUnderWay ? standingAt(notebook, state, current) : ending(notebook, state)
}

function standingAt(notebook: Notebook, state: RunState, slot: Slot): Standing {
  const step = `Step ${numberOf(state, slot)}`
  const detail = `${nameOf(state, slot)}${slot.step.irreversible ? ' (irreversible)' : ''}`
  const status = statusOf(state, slot)
  const show = html`<button type="button" class="sg-button" @click=${() => notebook.goTo(slot)}>Show step</button>`
  const isLockWanted = slot.question?.kind === 'lock'
  if (notebook.isBusy) {
    if (isLockWanted) return { status: 'locked', headline: `${step} waits for the lock`, detail, actions: show }
    const isHung = slot.parts.some(({ attempt = 0 }) => notebook.link?.watches.get(attempt)?.isHung)
    if (isHung) return { status: 'unknown', headline: `${step} may be stuck`, detail, actions: show }
    return { status: 'running', headline: `${step} is running`, detail }
  }
  const abort = abortButton(notebook, 'Abort…', true)
  const skip = requestButton(notebook, 'Skip', { type: 'skip', slot: slot.key, seen: state.seen })
  const stopped = { status, detail, actions: [show, skip, abort] }
  if (status === 'failed') return { ...stopped, headline: `${step} failed` }
  if (status === 'unknown') return { ...stopped, headline: `${step} has an unknown outcome` }
  if (isLockWanted && state.lockTrouble?.kind === 'lost') return { ...stopped, headline: `${step} has lost its lock` }
  if (slot.question && !isLockWanted) return { ...stopped, headline: `${step} needs you` }

  const run = { type: 'run', slot: slot.key, seen: state.seen } as const
  const actions = [
    requestButton(notebook, 'Run step', { ...run, pace: 'step' }, true),
    requestButton(notebook, 'Run on', { ...run, pace: 'on' }),
    skip,
    abort,
  ]
  return { status, headline: `${step} is ${slot.values ? 'paused' : 'next'}`, detail, actions }
}

/** Only opens or closes the page's account of what aborting means. */
function abortButton(notebook: Notebook, label: string, isWanted: boolean): unknown {
  const click = (): void => notebook.considerAbort(isWanted)
  return keyed(label, html`<button type="button" class="sg-button" @click=${click}>${label}</button>`)
}

function aborting(notebook: Notebook, state: RunState): Standing {
  if (!state.isAborting) {
    const actions = abortButton(notebook, 'Keep the run', false)
    return { status: 'overridden', headline: 'Abort this run?', detail: 'Nothing has been undone or ended.', actions }
  }
  const slot = runningAside(state)?.act?.slot
  if (notebook.isBusy) return { status: 'running', headline: 'Rolling back', detail: slot ? nameOf(state, slot) : '' }
  const detail = 'A rollback has run, so the run cannot go on.'
  const show = (): unknown => document.querySelector('.sg-abort')?.scrollIntoView()
  const actions = html`<button type="button" class="sg-button" @click=${show}>Show rollbacks</button>`
  return { status: 'overridden', headline: 'Finish aborting', detail, actions }
}

function ending(notebook: Notebook, state: RunState): Standing {
  const phases = slotsOf(state).map(({ phase }) => phase)
  const counts = ENDINGS.flatMap((status) => {
    const count = phases.filter((phase) => phase === status).length
    return count ? `${count} ${wordFor(status).toLowerCase()}` : []
  })
  const detail = counts.join(', ')
  const actions = newRunLink(notebook)
  if (runStatus(state) === 'aborted') return { status: 'failed', headline: 'Run aborted', detail, actions }
  return { status: phases.includes('overridden') ? 'overridden' : 'passed', headline: 'Run complete', detail, actions }
}

function noticesOf(notebook: Notebook): string[] {
  const { problem, outage, link, state, current, hasJoined, shownVersion, fileVersion } = notebook
  const symptoms =
    state && current?.phase === 'running'
      ? matchedTroubles(state, current).map(({ title }) => textAt(state, current, title))
      : []
  const notices = [
    notebook.rehearsal && describeRehearsal(notebook.rehearsal),
    link?.fatal && `The runner could not go on. ${link.fatal}`,
    state && describeLockTrouble(state),
    ...symptoms.map((title) => `The output shows a known symptom: ${title}`),
    outage ?? link?.refusal,
    problem,
    hasJoined && 'A run had just been started elsewhere. This page shows that run, with its inputs and not yours.',
    link && shownVersion !== fileVersion && 'The file has changed. This run keeps the text that it started with.',
  ]
  return [...new Set(notices.filter((notice) => typeof notice === 'string'))]
}
