import { html, nothing, type TemplateResult } from 'lit-html'
import { repeat } from 'lit-html/directives/repeat.js'
import { offeredSections } from '../../plan/plain.ts'
import { capitalise } from '../../plan/wording.ts'
import { nameOf, numberOf } from '../../report/place.ts'
import { rollbackCells } from '../../run/actions/acts.ts'
import {
  openRollbacks,
  rollbacksInOneGo,
  UNDOING_WORDS,
  undoingsOf,
  withOwnValues,
  type Undoing,
} from '../../run/progress/undoing.ts'
import { inputsLacking } from '../../run/progress/unset-variables.ts'
import type { RunState, StepRun } from '../../run/state/state.ts'
import { choiceButton, explainedChoices } from './choices.ts'
import { onSubmit, pastIrreversibleField, textField, textOf } from './controls.ts'
import { changeInputsView, lackView } from './fields.ts'
import { offeredView } from './plain.ts'
import type { ValueEntry } from './run-page.ts'
import { statusView } from './status.ts'
import { debtsInWords } from './words.ts'

/** Gives the prose and cells of a step run's rollback. */
export type BodyOf = (stepRun: StepRun) => unknown

/** Shows what aborting would leave owed and what can be rolled back first. After the abort, it shows what was. */
export function abortView(page: ValueEntry, state: RunState, bodyOf: BodyOf): unknown {
  if (!page.isAborting && !state.isAborted) return nothing
  const undoings = undoingsOf(state)
  const offers = undoings.filter(({ status }) => status !== 'no rollback')
  const next = offers.find(({ status }) => status !== 'passed' && status !== 'held')
  const advice = `Newest first, which is the order to go in. None runs unless you ask. After any one of them, this run can only be aborted.`
  const offerAt = (offer: Undoing, index: number): unknown =>
    offerView(page, state, offer, index, offer === next, bodyOf)
  return html`<section class="sg-abort" aria-labelledby="sg-abort-title" tabindex="-1">
    <h2 id="sg-abort-title">${state.isAborted ? 'This run was aborted' : 'Abort this run'}</h2>
    ${owedView(debtsInWords(state))} ${undoings.length ? html`<h3>What has acted</h3>` : nothing}
    ${state.isAborted ? nothing : html`<p class="sg-note">${offers.length ? advice : nothingToUndo(state)}</p>`}
    ${state.isAborted ? nothing : offeredView(state)}
    ${offers.length && !state.isAborted ? explainedChoices(page, 'lock') : nothing} ${rollBackAllView(page, state)}
    ${repeat(undoings, ({ act }) => act.id, offerAt)} ${state.isAborted ? nothing : endingView(page, state)}
  </section>`
}

function rollBackAllView(page: ValueEntry, state: RunState): unknown {
  const choice = page.choices.find(({ id }) => id === 'roll-back-all')
  const offers = rollbacksInOneGo(openRollbacks(state))
  if (!choice || offers.length < 2) return nothing
  const cells = offers.flatMap(({ act }) => rollbackCells(act))
  const lacking = inputsLacking(state, cells, page.link?.lostInputs)
  if (lacking.length)
    return html`<p class="sg-note">
      To roll back all at once, first give ${lacking.map(({ name }) => name).join(', ')} below.
    </p>`
  return html`<div class="sg-actions">
    ${choiceButton(page, { ...choice, isSuggested: true })} <span class="sg-note">${choice.warning}</span>
  </div>`
}

function nothingToUndo({ acts, created }: RunState): string {
  if (acts.length && offeredSections(created.plan).length) return 'Aborting undoes nothing by itself.'
  return acts.length ? 'No step that has acted has a rollback, so its changes stay.' : 'No step has started an action.'
}

export function offerView(
  page: ValueEntry,
  state: RunState,
  offer: Undoing,
  index: number,
  isNext: boolean,
  bodyOf: BodyOf,
): TemplateResult {
  const { act, status, outcome } = offer
  const { stepRun } = act
  const words = capitalise(UNDOING_WORDS[outcome])
  const isUntried = outcome === 'no rollback' || outcome === 'held' || outcome === 'offered'
  const summary = html`<span>${numberOf(state, stepRun)}. ${nameOf(state, stepRun)}${withOwnValues(state, act)}</span>
    ${isUntried ? html`<span class="sg-note">${words}</span>` : statusView(outcome === 'partial' ? 'partly rolled back' : outcome, words)}`
  if (status === 'no rollback') return html`<p class="sg-offer" data-acted=${stepRun.key}>${summary}</p>`
  const isOpen = status !== 'passed' && (!isUntried || (isNext && !state.isAborted))
  return html`<details class="sg-offer" data-rollback=${stepRun.key} ?open=${isOpen}>
    <summary>${summary}</summary>
    ${bodyOf(stepRun)} ${page.isAborting ? controlsView(page, state, offer, `rollback-${index}`) : nothing}
  </details>`
}

function controlsView(page: ValueEntry, state: RunState, { act }: Undoing, id: string): unknown {
  const choice = page.choices.find(
    ({ request }) => request?.type === 'rollback' && request.act === act.id && !request.items,
  )
  if (choice?.request?.type !== 'rollback') return nothing
  const { request, label, warning = '', inputs = [] } = choice
  const lacking = inputsLacking(state, rollbackCells(act), page.link?.lostInputs)
  if (lacking.length) return lackView(page, id, lacking)

  const submit = onSubmit((form) => page.ask({ ...request, pastIrreversible: textOf(form, 'past') }))
  const control = choice.needs
    ? html`<form class="sg-form" @submit=${submit}>
        ${pastIrreversibleField(id, warning)}
        <div class="sg-actions"><button class="sg-button" data-danger>${label}</button></div>
      </form>`
    : html`<div class="sg-actions">${choiceButton(page, choice)}</div>`
  return html`${changeInputsView(page, id, inputs)} ${control}`
}

function owedView(debts: string[]): unknown {
  if (!debts.length) return nothing
  return html`<div class="sg-owed">
    <strong>Still owed.</strong> Aborting does not do ${debts.length === 1 ? 'this' : 'these'} for you.
    <ul>
      ${debts.map((debt) => html`<li>${debt}</li>`)}
    </ul>
  </div>`
}

function endingView(page: ValueEntry, { seen, hasLock, created }: RunState): TemplateResult {
  const submit = onSubmit((form) => page.ask({ type: 'abort', reason: textOf(form, 'reason'), seen }))
  const frees = hasLock ? html` It frees the lock <code>${created.lock}</code>.` : nothing
  return html`<form class="sg-form sg-ending" @submit=${submit}>
    ${textField('sg-abort-reason', 'reason', 'Why (optional)', ['Ends the run for good, on record and in your name.', frees])}
    <div class="sg-actions">
      <button class="sg-button" data-danger ?disabled=${!page.choices.some(({ id }) => id === 'abort')}>
        Abort the run
      </button>
    </div>
  </form>`
}
