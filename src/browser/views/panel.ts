import { html, nothing, type TemplateResult } from 'lit-html'
import { keyed } from 'lit-html/directives/keyed.js'
import { approvalOf } from '../../plan/plan.ts'
import { WAYS_ON } from '../../report/ways-on.ts'
import { inputsNamed } from '../../run/progress/lost-secrets.ts'
import { isBroken, isDone } from '../../run/progress/parts.ts'
import type { Question } from '../../run/state/events.ts'
import type { RunState, StepRun } from '../../run/state/state.ts'
import { onSubmit, requestButton, textOf } from './controls.ts'
import { valuesForm } from './fields.ts'
import { lockView } from './lock.ts'
import { choiceView } from './plain.ts'
import { overrideView, recoveryView } from './recovery.ts'
import type { RunPage } from './run-page.ts'

/** The part under which the current step's question, or its ways on, are shown. */
export function partInQuestion({ parts, question }: StepRun): number {
  if (question && 'part' in question) return question.part
  const candidates = [parts.findIndex(isBroken), parts.findIndex((part) => !isDone(part) && part.status !== 'stale')]
  return candidates.find((index) => index >= 0) ?? parts.length - 1
}

/** What the current step needs from a person, if anything. */
export function panelView(page: RunPage, state: RunState, stepRun: StepRun): unknown {
  const { key, phase, question } = stepRun
  if (page.isAborting || !page.isUnderWay) return nothing
  if (question?.kind === 'lock') return lockView(page, state, question)
  if (page.isBusy) return nothing
  // Each question gets a new form, so that an answer is never left standing for the next question.
  const occasion = JSON.stringify([key, question, state.lastDecision])
  if (phase === 'failed' || phase === 'unknown') return keyed(occasion, recoveryView(page, state, stepRun))
  if (!question) return nothing
  return keyed(
    occasion,
    html`<div class="sg-panel sg-question" role="group" aria-label="Question" tabindex="-1">
      ${questionView(page, state, stepRun, question)}
    </div>`,
  )
}

function questionView(
  page: RunPage,
  state: RunState,
  stepRun: StepRun,
  question: Exclude<Question, { kind: 'lock' }>,
): TemplateResult {
  const base = { slot: stepRun.key, seen: state.seen }
  if (question.kind === 'input') {
    const wanted = inputsNamed(state, question.names)
    return html`<p><strong>This step needs ${wanted.length === 1 ? 'a value' : 'some values'}.</strong></p>
      ${valuesForm(page, 'later', wanted, 'Continue', true)}`
  }
  if (question.kind === 'choice') return html`${choiceView(page, state, stepRun)}`
  if (question.kind === 'debt') {
    return html`<p><strong>This step is still owed.</strong> ${question.text}</p>
      <div class="sg-actions">
        ${requestButton(page, WAYS_ON.repay.label, { type: 'rerun', pace: 'step', ...base }, true)}
      </div>
      ${overrideView(page, state, stepRun)}`
  }
  const { changed } = question
  const why = changed ? html`<p class="sg-owed">${changed.text}</p>` : nothing
  if (question.kind === 'approve') return html`${why} ${page.approvalView?.(state, stepRun, question)}`
  const anyValueLabel = 'Confirm whatever value comes next'
  if (question.kind === 'attest') {
    const request = { type: 'attest', part: question.part, ...base } as const
    const rule = approvalOf(stepRun.step.parts[question.part])
      ? html`<strong>Copy and paste cannot check a signature.</strong> Confirm once you have the approval. The record
          will have only your word.`
      : html`<strong>Only you can tell.</strong> Confirm once the above is true. The record will say that you did.`
    return html`${why}
      <p>${rule}</p>
      <div class="sg-actions">
        ${requestButton(page, 'I confirm this', request, true)}
        ${changed?.isRepeated ? requestButton(page, anyValueLabel, { ...request, anyValue: true }) : nothing}
      </div>`
  }
  const submit = onSubmit((form) =>
    page.ask({ type: 'type', text: textOf(form, 'text'), anyValue: textOf(form, 'any') !== '', ...base }),
  )
  return html`${why}
    <form class="sg-form" @submit=${submit}>
      <label for="sg-typed">This changes things. To go ahead, type <code>${question.text}</code></label>
      <div class="sg-actions">
        <input id="sg-typed" name="text" autocomplete="off" autocapitalize="off" spellcheck="false" />
        <button class="sg-button" data-primary>Confirm and run</button>
      </div>
      ${changed?.isRepeated ? html`<label><input type="checkbox" name="any" /> ${anyValueLabel}</label>` : nothing}
    </form>`
}
