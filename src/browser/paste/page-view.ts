import { html, nothing, type TemplateResult } from 'lit-html'
import { guard } from 'lit-html/directives/guard.js'
import { keyed } from 'lit-html/directives/keyed.js'
import { lookupIn } from '../../paste/context.ts'
import { setupText } from '../../paste/setup.ts'
import type { Visit } from '../../paste/walk.ts'
import { type Input, stepsOf, variableOf } from '../../runbook/plan.ts'
import { preview } from '../../runbook/template.ts'
import { fieldView } from '../views/fields.ts'
import { iconView, wordFor } from '../views/status.ts'
import { button, copyView } from './copy-view.ts'
import { checkFully } from './patterns.ts'
import { type Session, statusOf } from './session.ts'

export function invitationView(start: () => void): TemplateResult {
  return html`<div class="sg-actions sg-invitation">
    <button type="button" class="sg-button" data-primary @click=${start}>Start copy and paste</button>
    <span class="sg-note">Run each cell in your own terminal, and have its output checked here.</span>
  </div>`
}

/** The inputs, and the first block. */
export function setupView(session: Session): TemplateResult {
  const { data, progress, walk } = session
  const { inputs, requires, lock } = data.plan
  const asked = inputs.filter(
    ({ name, secret, askLater }) => !secret && (!askLater || Object.hasOwn(progress.inputs, name)),
  )
  const isUsed = (input: Input): boolean => walk.used.has(variableOf(input))
  const secrets = inputs.filter(({ secret }) => secret).map(({ name }) => name)
  const edit = async ({ target, type }: Event): Promise<void> => {
    const control = target as HTMLInputElement
    const input = asked.find(({ name }) => name === control.dataset.input)
    if (!input) return
    const { value } = control
    if (type === 'input') session.setInput(input.name, value)
    const problem = await checkFully(input, value)
    if (value !== control.value) return
    // Half a value is not a mistake yet.
    if (type === 'input' && problem && control.ariaInvalid !== 'true') return
    control.ariaInvalid = String(problem !== undefined)
    document.getElementById(`${control.id}-problem`)?.replaceChildren(problem ?? '')
  }
  const fields = asked.map(
    (input) =>
      html`<fieldset ?disabled=${isUsed(input)}>
        ${guard([progress, input], () => keyed({}, fieldView('paste', input, progress.inputs[input.name])))}
      </fieldset>`,
  )
  const notes = [
    asked.some(isUsed) && 'To change a value that a step has used, reopen that step.',
    secrets.length && `Your terminal will ask for ${secrets.join(', ')}. This page never takes a secret.`,
    requires.some(({ range }) => range !== '*') && 'Check the versions of the programs above yourself.',
    lock && 'No lock is taken here, so make sure that nobody else is at work.',
  ].filter(Boolean)
  const text = setupText(data, progress.run, lookupIn(walk.context))
  return html`<div class="sg-form sg-paste-setup" tabindex="-1" @input=${edit} @change=${edit}>
    <p>
      Copy each cell into bash or zsh, then paste its output back. <strong>Here the gate only advises:</strong> this
      page cannot stop your terminal. Your values and progress stay in this browser.
    </p>
    ${fields} ${notes.length ? html`<p class="sg-note">${notes.join(' ')}</p>` : nothing}
    <div class="sg-paste">
      <p>
        <strong>First, set up your shell.</strong> This block makes a private folder for the run, and defines the
        command that runs a cell. If the runbook has files of its own, paste it in their folder.
      </p>
      ${copyView(session, { key: 'setup', label: 'Copy the first block', text })}
    </div>
  </div>`
}

/** Always in view: where the reader stands. */
export function barView(session: Session, show: () => void): TemplateResult {
  const { status, headline, detail } = standingOf(session)
  const question = 'Forget your progress and values on this page? Nothing is undone in your terminal.'
  return html`<section class="sg-bar" aria-label="Copy and paste" data-status=${status}>
    <div role="alert">${session.notice ? html`<p class="sg-notice">${session.notice}</p>` : nothing}</div>
    <div class="sg-bar-row">
      <div class="sg-bar-status" role="status" tabindex="-1">
        ${iconView(status)}
        <p><strong>${headline}</strong> <span>${detail}</span></p>
      </div>
      <div class="sg-actions">
        ${session.walk.current ? button('Show', show) : nothing}
        ${button('Reset', () => confirm(question) && session.reset())}
      </div>
    </div>
  </section>`
}

function standingOf(session: Session): { status: ReturnType<typeof statusOf>; headline: string; detail: string } {
  const { current, visits } = session.walk
  if (current) {
    const [step] = stepsOf([current.node])
    const number = stepsOf(session.data.plan.body).findIndex((each) => each === step) + 1
    const status = statusOf(session, current)
    const detail = preview(step?.title ?? '', lookupIn(current.context))
    return { status, headline: `Step ${number} ${status === 'failed' ? 'failed' : 'is next'}`, detail }
  }
  const steps = (visit: Visit): Visit[] =>
    visit.node.kind === 'step' || visit.skipped ? [visit] : visit.passes.flat().flatMap(steps)
  const statuses = visits.flatMap(steps).map((visit) => statusOf(session, visit))
  const counts = [...new Set(statuses)].map(
    (status) => `${statuses.filter((each) => each === status).length} ${wordFor(status).toLowerCase()}`,
  )
  const status = statuses.includes('overridden') ? 'overridden' : 'passed'
  return { status, headline: 'All steps are done', detail: counts.join(', ') }
}
