import { html, nothing, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import { cautionOf } from '../../plan/plain.ts'
import { approvalOf } from '../../plan/plan.ts'
import { itemOf } from '../../report/place.ts'
import { isBroken, isDone } from '../../run/progress/parts.ts'
import type { Question } from '../../run/state/events.ts'
import type { RunState, StepRun } from '../../run/state/state.ts'
import { casesView } from './cases.ts'
import { choiceButtons, explainedChoices } from './choices.ts'
import { onSubmit, textOf } from './controls.ts'
import { failureView } from './failure.ts'
import { valuesForm } from './fields.ts'
import { lockView } from './lock.ts'
import type { Navigation, RunPage, ValueEntry } from './run-page.ts'

type Page = ValueEntry & Navigation & Pick<RunPage, 'approvalView' | 'unlock'>

/** The part under which the current step's question, or its ways on, are shown. */
export function partInQuestion({ parts, question }: StepRun): number {
  if (question && 'part' in question) return question.part
  const candidates = [parts.findIndex(isBroken), parts.findIndex((part) => !isDone(part) && part.status !== 'stale')]
  return candidates.find((index) => index >= 0) ?? parts.length - 1
}

/** What the current step needs from a person, if anything. */
export function panelView(page: Page, state: RunState, stepRun: StepRun): unknown {
  const { key, phase, question } = stepRun
  if (page.isAborting || !page.isUnderWay) return nothing
  if (question?.kind === 'lock') return lockView(page, state, question)
  if (page.isBusy) return nothing
  // Each question gets a new form, so that an answer is never left standing for the next question.
  const occasion = JSON.stringify([key, question, state.lastDecision])
  if (phase === 'failed' || phase === 'unknown') return keyed(occasion, failureView(page, state, stepRun))
  if (!question) return state.lockProblem?.kind === 'lost' ? lockView(page, state) : casesView(page)
  return keyed(
    occasion,
    html`<div class="sg-panel sg-question" role="group" aria-label="Question" tabindex="-1">
      ${questionView(page, state, stepRun, question)} ${explainedChoices(page, 'lock')}
    </div>`,
  )
}

function questionView(
  page: Page,
  state: RunState,
  stepRun: StepRun,
  question: Exclude<Question, { kind: 'lock' }>,
): TemplateResult {
  const [answer, anyValue] = page.choices.filter(({ about }) => about === 'answer')
  const buttons = html`<div class="sg-actions">${choiceButtons(page, 'answer')}</div>`
  if (question.kind === 'input') {
    const { inputs = [], label = '' } = answer ?? {}
    return html`<p><strong>This step needs ${inputs.length === 1 ? 'a value' : 'some values'}.</strong></p>
      ${valuesForm(page, 'later', inputs, label, true)}`
  }
  if (question.kind === 'choice')
    return html`<p>
        <strong>${cautionOf(stepRun.step).doubt ? 'Is this meant to run?' : 'Where is this to run?'}</strong>
      </p>
      ${buttons}`
  if (question.kind === 'case')
    return html`<p>
        <strong>Which case is it${itemOf(stepRun) ? `, for ${itemOf(stepRun)}` : ''}?</strong> Nothing starts yet.
      </p>
      ${casesView(page)}`
  if (question.kind === 'debt')
    return html`<p><strong>This step is still owed.</strong> ${question.text}</p>
      ${explainedChoices(page, 'failure')}`
  const why = [question.changed?.text, answer?.warning].map((text) => text && html`<p class="sg-owed">${text}</p>`)
  if (question.kind === 'approve') return html`${why} ${page.approvalView?.(state, stepRun, question)}`
  if (question.kind === 'attest') {
    const rule = approvalOf(stepRun.step.parts[question.part])
      ? html`<strong>Copy and paste cannot check a signature.</strong> Confirm once you have the approval. The record
          will have only your word.`
      : html`<strong>Only you can tell.</strong> Confirm once the above is true. The record will say that you did.`
    return html`${why}
      <p>${rule}</p>
      ${buttons}`
  }
  const submit = onSubmit((form) => {
    const { request } = (textOf(form, 'any') ? anyValue : answer) ?? {}
    return request?.type === 'type' && page.ask({ ...request, text: textOf(form, 'text') })
  })
  return html`${why}
    <form class="sg-form" @submit=${submit}>
      <label for="sg-typed">This changes things. To go ahead, type <code>${question.text}</code></label>
      <div class="sg-actions">
        <input id="sg-typed" name="text" autocomplete="off" autocapitalize="off" spellcheck="false" />
        <button class="sg-button" data-primary>${answer?.label}</button>
      </div>
      ${anyValue ? html`<label><input type="checkbox" name="any" /> ${anyValue.label}</label>` : nothing}
    </form>`
}
