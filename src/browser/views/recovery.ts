import { html, nothing, type TemplateResult } from 'lit-html'
import { capitalise } from '../../plan/wording.ts'
import { stepsToGoBackTo, WAYS_ON, waysOnFrom } from '../../report/ways-on.ts'
import { currentSteps, hasFailed } from '../../run/progress/status.ts'
import { isActionAt, isBroken, isWrittenOff } from '../../run/progress/parts.ts'
import type { RunState, StepRun } from '../../run/state/state.ts'
import { onSubmit, pastIrreversibleField, reasonForm, requestButton, textOf } from './controls.ts'
import { fieldView, readFields } from './fields.ts'
import { lockWayView } from './lock.ts'
import type { RunPage } from './run-page.ts'
import { statusView } from './status.ts'
import { nameOf, numberOf } from './words.ts'

/** The four ways on from a step that failed, or whose outcome nobody saw. */
export function recoveryView(page: RunPage, state: RunState, stepRun: StepRun): TemplateResult {
  const base = { slot: stepRun.key, pace: 'step', seen: state.seen } as const
  const actions = stepRun.parts.filter((part, index) => isActionAt(stepRun, index) && part.attempt !== undefined)
  const canRecheck = page.allows({ type: 'recheck', ...base })
  const isUnknown = stepRun.phase === 'unknown'
  // Where the actions went well, or may have, looking again is safer than doing them again.
  const prefersRecheck = canRecheck && actions.length > 0 && (isUnknown || !actions.some(isBroken))
  const mayHaveActed = isUnknown && actions.length > 0
  const rerun = wayView(
    requestButton(page, WAYS_ON.rerun.label, { type: 'rerun', ...base }, !prefersRecheck && !mayHaveActed),
    `${capitalise(WAYS_ON.rerun.meaning)}${actions.length ? ', with the changes that it makes' : ''}.`,
  )
  const recheck = canRecheck
    ? wayView(
        requestButton(page, WAYS_ON.recheck.label, { type: 'recheck', ...base }, prefersRecheck),
        `${capitalise(WAYS_ON.recheck.meaning)}.${actions.some(isBroken) ? ' If they pass, the step ends overridden.' : ''}`,
      )
    : nothing
  return html`<div class="sg-panel sg-recovery" role="group" aria-label="Ways on" tabindex="-1">
    <p>${isUnknown ? statusView('unknown', 'Outcome unknown') : statusView('failed', 'This step failed')}</p>
    <p class="sg-message">${stepRun.message}</p>
    ${mayHaveActed ? html`<p class="sg-message">Its changes may have been made, in whole or in part. Look before you repeat them.</p>` : nothing}
    ${prefersRecheck ? [recheck, rerun] : [rerun, recheck]} ${batchView(page, state, stepRun)}
    ${goBackView(page, state, stepRun)} ${overrideView(page, state, stepRun)} ${lockWayView(page, state)}
  </div>`
}

function wayView(button: unknown, explanation: string): unknown {
  if (button === nothing) return nothing
  return html`<div class="sg-way">${button}<span class="sg-note">${explanation}</span></div>`
}

function batchView(page: RunPage, state: RunState, stepRun: StepRun): unknown {
  const { length } = currentSteps(state).filter(hasFailed)
  if (length < 2) return nothing
  const all = { slot: stepRun.key, pace: 'step', seen: state.seen, batch: true } as const
  return wayView(
    [
      requestButton(page, `Recheck all ${length}`, { type: 'recheck', ...all }),
      requestButton(page, `Run all ${length} again`, { type: 'rerun', ...all }),
    ],
    `${length} items of this batch did not pass. Nothing starts until each has been dealt with.`,
  )
}

export function goBackView(page: RunPage, state: RunState, stepRun: StepRun): TemplateResult {
  const targets = stepsToGoBackTo(state, stepRun)
  const suggested =
    targets.findLast((each) => each.stepRun !== stepRun && each.stepRun.phase !== 'skipped' && !each.isBarred)
      ?.stepRun ?? stepRun
  const changeable = state.created.plan.inputs.filter(({ name }) => typeof state.inputs.get(name) === 'string')
  const submit = onSubmit(async (form) => {
    const values = await readFields(form, changeable)
    if (!values) return
    const inputs = Object.fromEntries(Object.entries(values).filter(([name, text]) => text !== state.inputs.get(name)))
    const key = textOf(form, 'slot')
    const isBarred = targets.some((each) => each.stepRun.key === key && each.isBarred)
    const pastIrreversible = isBarred ? textOf(form, 'past') : undefined
    void page.ask({ type: 'from', slot: key, inputs, pastIrreversible, seen: state.seen })
  })
  const options = targets.map(
    ({ stepRun: each, isBarred }) =>
      html`<option value=${each.key} ?selected=${each === suggested}>
        ${numberOf(state, each)}. ${nameOf(state, each)}${isBarred ? ' (before the point of no return)' : ''}
      </option>`,
  )
  return html`<details>
    <summary>${capitalise(WAYS_ON.from.meaning)}</summary>
    <form class="sg-form" @submit=${submit}>
      <div class="sg-field">
        <label for="sg-back">Step to reopen</label>
        <select id="sg-back" name="slot">
          ${options}
        </select>
        <p class="sg-note">It and all later steps have to be run again. Nothing is undone, and nothing starts yet.</p>
      </div>
      ${targets.some(({ isBarred }) => isBarred) ? pastIrreversibleField('back', 'Needed only for a step before the point of no return.') : nothing}
      ${changeable.map((input) => fieldView('back', input, state.inputs.get(input.name) ?? ''))}
      <div><button class="sg-button">${WAYS_ON.from.label}</button></div>
    </form>
  </details>`
}

export function overrideView(page: RunPage, state: RunState, stepRun: StepRun): unknown {
  const way = waysOnFrom(state, stepRun).find(({ request }) => request.type === 'override')
  if (way?.request.type !== 'override') return nothing
  const { request, label, meaning } = way
  const note = `${capitalise(meaning)}. ${isWrittenOff(stepRun) ? 'Nothing runs.' : 'The rest of the step then runs.'}`
  return reasonForm({ id: 'override', summary: 'Override with a reason', note, label }, (reason) =>
    page.ask({ ...request, reason }),
  )
}
