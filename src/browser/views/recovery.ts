import { html, nothing, type TemplateResult } from 'lit-html'
import { pointOfNoReturnAfter } from '../../run/acts.ts'
import { currentSlots, hasFailed } from '../../run/frontier.ts'
import { isActionAt, isBroken, isWrittenOff } from '../../run/parts.ts'
import type { RunState, Slot } from '../../run/state.ts'
import { slotsOf } from '../../run/status.ts'
import { turnOf } from '../../run/tree.ts'
import type { Notebook } from '../notebook/notebook.ts'
import { onSubmit, pastIrreversibleField, requestButton, textOf } from './controls.ts'
import { fieldView, readFields } from './fields.ts'
import { lockWayView } from './lock.ts'
import { statusView } from './status.ts'
import { nameOf, numberOf } from './words.ts'

/** The four ways on from a step that failed, or whose outcome nobody saw. */
export function recoveryView(notebook: Notebook, state: RunState, slot: Slot): TemplateResult {
  const base = { slot: slot.key, pace: 'step', seen: state.seen } as const
  const actions = slot.parts.filter((part, index) => isActionAt(slot, index) && part.attempt !== undefined)
  const canRecheck = notebook.allows({ type: 'recheck', ...base })
  const isUnknown = slot.phase === 'unknown'
  // Where the actions went well, or may have, looking again is safer than doing them again.
  const prefersRecheck = canRecheck && actions.length > 0 && (isUnknown || !actions.some(isBroken))
  const mayHaveActed = isUnknown && actions.length > 0
  const rerun = wayView(
    requestButton(notebook, 'Run again', { type: 'rerun', ...base }, !prefersRecheck && !mayHaveActed),
    actions.length ? 'The whole step from its top, with the changes that it makes.' : 'The whole step from its top.',
  )
  const recheck = canRecheck
    ? wayView(
        requestButton(notebook, 'Recheck', { type: 'recheck', ...base }, prefersRecheck),
        `Only the checks, changing nothing.${actions.some(isBroken) ? ' If they pass, the step ends overridden.' : ''}`,
      )
    : nothing
  return html`<div class="sg-panel sg-recovery" role="group" aria-label="Ways on" tabindex="-1">
    <p>${isUnknown ? statusView('unknown', 'Outcome unknown') : statusView('failed', 'This step failed')}</p>
    <p class="sg-message">${slot.message}</p>
    ${mayHaveActed ? html`<p class="sg-message">Its changes may have been made, in whole or in part. Look before you repeat them.</p>` : nothing}
    ${prefersRecheck ? [recheck, rerun] : [rerun, recheck]} ${batchView(notebook, state, slot)}
    ${goBackView(notebook, state, slot)} ${overrideView(notebook, state, slot)} ${lockWayView(notebook, state)}
  </div>`
}

function wayView(button: unknown, explanation: string): unknown {
  return button === nothing
    ? nothing
    : html`<div class="sg-way">${button}<span class="sg-note">${explanation}</span></div>`
}

function batchView(notebook: Notebook, state: RunState, slot: Slot): unknown {
  const { length } = currentSlots(state).filter(hasFailed)
  if (length < 2) return nothing
  const all = { slot: slot.key, pace: 'step', seen: state.seen, batch: true } as const
  return wayView(
    [
      requestButton(notebook, `Recheck all ${length}`, { type: 'recheck', ...all }),
      requestButton(notebook, `Run all ${length} again`, { type: 'rerun', ...all }),
    ],
    `${length} items of this batch did not pass. Nothing starts until each has been dealt with.`,
  )
}

function goBackView(notebook: Notebook, state: RunState, slot: Slot): TemplateResult {
  const slots = slotsOf(state)
  const reached = slots.slice(0, slots.indexOf(slot) + 1).filter(({ scope }) => !scope.debt)
  const isBarred = (each: Slot): boolean => pointOfNoReturnAfter(state, turnOf(each)) !== undefined
  const suggested = reached.findLast((each) => each !== slot && each.phase !== 'skipped' && !isBarred(each)) ?? slot
  const changeable = state.created.plan.inputs.filter(({ name }) => typeof state.inputs.get(name) === 'string')
  const submit = onSubmit(async (form) => {
    const values = await readFields(form, changeable)
    if (!values) return
    const inputs = Object.fromEntries(
      Object.entries(values).filter(([name, value]) => value !== state.inputs.get(name)),
    )
    const target = reached.find(({ key }) => key === textOf(form, 'slot')) ?? slot
    const pastIrreversible = isBarred(target) ? textOf(form, 'past') : undefined
    void notebook.ask({ type: 'from', slot: target.key, inputs, pastIrreversible, seen: state.seen })
  })
  const options = reached.map(
    (each) =>
      html`<option value=${each.key} ?selected=${each === suggested}>
        ${numberOf(state, each)}. ${nameOf(state, each)}${isBarred(each) ? ' (before the point of no return)' : ''}
      </option>`,
  )
  return html`<details>
    <summary>Go back to an earlier step</summary>
    <form class="sg-form" @submit=${submit}>
      <div class="sg-field">
        <label for="sg-back">Step to reopen</label>
        <select id="sg-back" name="slot">
          ${options}
        </select>
        <p class="sg-note">It and all later steps have to be run again. Nothing is undone, and nothing starts yet.</p>
      </div>
      ${reached.some(isBarred) ? pastIrreversibleField('back', 'Needed only for a step before the point of no return.') : nothing}
      ${changeable.map((input) => fieldView('back', input, state.inputs.get(input.name) ?? ''))}
      <div><button class="sg-button">Go back</button></div>
    </form>
  </details>`
}

export function overrideView(notebook: Notebook, { seen }: RunState, slot: Slot): unknown {
  const meaning = isWrittenOff(slot)
    ? 'Says, on record and in your name, that the step has been done by hand or need not be. Nothing runs.'
    : 'Accepts this cell, on record and in your name, and runs the rest of the step.'
  const request = { type: 'override', slot: slot.key, pace: 'step', seen } as const
  if (!notebook.allows({ ...request, reason: 'any' })) return nothing
  const submit = onSubmit((form) => notebook.ask({ ...request, reason: textOf(form, 'reason') }))
  return html`<details>
    <summary>Override with a reason</summary>
    <form class="sg-form" @submit=${submit}>
      <div class="sg-field">
        <label for="sg-reason">Reason</label>
        <input id="sg-reason" name="reason" autocomplete="off" required />
        <p class="sg-note">${meaning}</p>
      </div>
      <div><button class="sg-button">Override</button></div>
    </form>
  </details>`
}
