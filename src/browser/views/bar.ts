import { html, nothing } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import { describeEditedGate } from '../../report/edited-gates.ts'
import { lookOf } from '../../report/looks.ts'
import { describeItems, describePlace, itemOf, nameOf, timeOfRun, timeOfStep } from '../../report/place.ts'
import { presetOf } from '../../report/preset.ts'
import { decidingEnd, endingReached } from '../../run/progress/branches.ts'
import { matchedSymptoms, runningContingency } from '../../run/progress/contingencies.ts'
import { editedGatesOf } from '../../run/progress/edited-gates.ts'
import { describeLockProblem } from '../../run/progress/lock.ts'
import { caveatsOf, runStanding, standingOf } from '../../run/progress/standing.ts'
import { currentSteps, stepRunsOf, statusOf } from '../../run/progress/status.ts'
import { textAt } from '../../run/state/lookup.ts'
import type { RunState, StepRun } from '../../run/state/state.ts'
import { isInBatch } from '../../run/state/tree.ts'
import { stalledOf } from './attention.ts'
import { choiceButtons } from './choices.ts'
import { button } from './controls.ts'
import type { Standing } from './parts.ts'
import type { Offering, RunOnShow, RunPage } from './run-page.ts'
import { iconView } from './status.ts'
import { debtsInWords, formatElapsed } from './words.ts'

type Page = RunOnShow & Offering & Pick<RunPage, 'problem' | 'barParts' | 'considerAbort' | 'goTo'>

export const READ_ONLY: Standing = { status: 'locked', headline: 'Read only', detail: 'Nothing can be run from here.' }

/** The bar is always in view. It shows where the run stands, what to do next, and Stop, which never moves. */
export function barView(page: Page): unknown {
  const notices = noticesOf(page)
  if (!page.state && !notices.length) return nothing
  const { status, headline, detail, actions } = standingOfPage(page)
  const debts = page.state ? debtsInWords(page.state) : []
  const preset = page.state && presetOf(page.state)
  const stop = (): unknown => page.ask({ type: 'stop' })
  return html`<section class="sg-bar" aria-label="Run" data-status=${status}>
    <div role="alert">${notices.map((notice) => html`<p class="sg-notice">${notice}</p>`)}</div>
    ${debts.length ? html`<p class="sg-notice sg-debts" tabindex="0"><strong>Owed:</strong> ${debts.join(' ')}</p>` : nothing}
    <div class="sg-bar-row">
      <div class="sg-bar-status" role="status" tabindex="-1">
        ${preset ? html`<b class="sg-preset">${preset}</b>` : nothing} ${iconView(status)}
        <p>
          <strong>${headline}</strong>
          <span>${detail}</span>
        </p>
      </div>
      ${clockView(page)}
      <div class="sg-actions">
        ${page.barParts().actions} ${actions}
        <button type="button" class="sg-button sg-stop" ?disabled=${!page.allows({ type: 'stop' })} @click=${stop}>
          Stop
        </button>
      </div>
    </div>
  </section>`
}

/** The clock stands outside the status, so that a screen reader does not read out each second. */
function clockView({ link, current, isUnderWay, isAborting }: Page): unknown {
  const state = link?.state
  if (!state?.attempts.length) return nothing
  const now = Date.now()
  const ofStep = current && isUnderWay && !isAborting ? timeOfStep(state, current, now) : undefined
  return html`<p class="sg-clock">
    ${ofStep === undefined ? nothing : html`<span>Step ${formatElapsed(ofStep)}</span>`}
    <span>Run ${formatElapsed(timeOfRun(state, now))}</span>
  </p>`
}

/** The bar grows with its notices and on a phone, so the page is told how much of the window it covers. */
export const barHeight = new ResizeObserver(([entry]) => {
  for (const element of document.querySelectorAll<HTMLElement>('html, main, sl-sidebar-pane'))
    element.style.setProperty('--sg-bar-height', `${entry?.borderBoxSize[0]?.blockSize ?? 0}px`)
})

export function standingOfPage(page: Page): Standing {
  const { state, current } = page
  const { standing } = page.barParts()
  if (standing || !state) return standing ?? READ_ONLY
  if (state.handOff) return { ...READ_ONLY, headline: 'Handed off', actions: page.barParts().newRun }
  if (page.isAborting) return standingWhileAborting(page, state)
  return current && page.isUnderWay ? standingAt(page, state, current) : standingAtEnd(page, state)
}

function standingAt(page: Page, state: RunState, stepRun: StepRun): Standing {
  const step = describePlace(state, stepRun)
  const title = `${textAt(state, stepRun, stepRun.step.title)}${stepRun.step.irreversible ? ' (irreversible)' : ''}`
  const detail = [describeItems(stepRun), title].filter(Boolean).join(': ')
  const status = statusOf(state, stepRun)
  const show = button('Show step', () => page.goTo(stepRun))
  const isLockWanted = stepRun.question?.kind === 'lock'
  if (page.isBusy) {
    if (state.isPasted) return { status, headline: `${step} waits for its output`, detail, actions: show }
    if (isLockWanted) return { status: 'locked', headline: `${step} waits for the lock`, detail, actions: show }
    const first = stalledOf(page, state)
    if (!first) return { status: 'running', headline: `${step} is running`, detail }
    const item = isInBatch(first.stepRun) ? itemOf(first.stepRun) : undefined
    const isPrompt = first.kind === 'prompt'
    const label = item === undefined ? 'Show step' : `${isPrompt ? 'Answer' : 'Show'} ${item}`
    const actions = button(label, () => page.goTo(first.stepRun, isPrompt))
    if (!isPrompt)
      return {
        status: 'unknown',
        headline: `${step} may be stuck`,
        detail: item ? `${item}: ${title}` : detail,
        actions,
      }
    // Only the terminal on show can have the keyboard, so no other's question is quoted.
    const asks = first.stepRun === stepRun ? `asks: ${first.text}` : 'waits for an answer, in another terminal.'
    return { status: 'running', headline: `${step} is running`, detail: `${item ?? 'It'} ${asks}`, actions }
  }
  const abort = abortButton(page, 'Abort…', true)
  const starts = choiceButtons(page, 'start')
  const stopped = { status, detail, actions: [show, starts, abort] }
  if (status === 'failed') return { ...stopped, headline: `${step} failed` }
  if (status === 'unknown') return { ...stopped, headline: `${step} has an unknown outcome` }
  if (state.lockProblem?.kind === 'lost') return { ...stopped, headline: `${step} has lost its lock` }
  if (stepRun.question && !isLockWanted) return { ...stopped, headline: `${step} needs you` }
  if (state.isPasted) return { ...stopped, headline: `${step} is next` }
  const headline = `${step} is ${stepRun.values ? 'paused' : 'next'}`
  const warning = page.choices.find(({ id }) => id === 'run')?.warning
  return { status, headline, detail: warning ? `${detail}. ${warning}` : detail, actions: [starts, abort] }
}

/** This button aborts nothing. It only opens or closes the section that explains what aborting would do. */
function abortButton(page: Page, label: string, isWanted: boolean): unknown {
  const press = (): void => page.considerAbort(isWanted)
  return keyed(label, button(label, press))
}

function standingWhileAborting(page: Page, state: RunState): Standing {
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

function standingAtEnd(page: Page, state: RunState): Standing {
  const counts = Map.groupBy(stepRunsOf(state), (stepRun) => standingOf(state, stepRun))
  const counted = [...counts].flatMap(([standing, { length }]) =>
    standing === 'locked' ? [] : `${length} ${standing}`,
  )
  const edited = editedGatesOf(state).map(describeEditedGate).join(' ')
  const caveats = caveatsOf(state).join(' and ')
  const ending = endingReached(state)
  const end = `Run ${ending?.isUnresolved ? 'unresolved' : 'complete'}${ending ? `: ${ending.outcome}` : ''}`
  const headline = state.isAborted ? 'Run aborted' : `${end}${caveats && `, with ${caveats}`}`
  const detail = [(!state.isAborted && decidingEnd(state)?.message) || counted.join(', '), edited]
    .filter(Boolean)
    .join('. ')
  return { status: lookOf(runStanding(state)), headline, detail, actions: page.barParts().newRun }
}

function noticesOf(page: Page): string[] {
  const { problem, state } = page
  const running = state ? currentSteps(state).filter(({ phase }) => phase === 'running') : []
  const symptoms = state ? running.flatMap((stepRun) => describeSymptoms(state, stepRun)) : []
  const notices = [
    ...page.barParts().notices,
    state && describeLockProblem(state),
    state?.notifyProblem,
    symptoms.join('\n') || undefined,
    problem,
  ]
  return [...new Set(notices.filter((notice) => typeof notice === 'string'))]
}

function describeSymptoms(state: RunState, stepRun: StepRun): string[] {
  const output = isInBatch(stepRun) ? `The output of ${itemOf(stepRun)}` : 'The output'
  return matchedSymptoms(state, stepRun).map(
    ({ title }) => `${output} shows a known symptom: ${textAt(state, stepRun, title)}`,
  )
}
