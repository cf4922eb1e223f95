import { html, nothing, type TemplateResult } from 'lit-html'
import { capitalise } from '../../plan/wording.ts'
import { describeHeldItems, itemOf, listItems } from '../../report/place.ts'
import { describeRerun, WAYS_ON, waysOnFrom } from '../../report/ways-on.ts'
import { isActionAt, isBroken, isWrittenOff } from '../../run/progress/parts.ts'
import { currentSteps, hasFailed } from '../../run/progress/status.ts'
import type { RunState, StepRun } from '../../run/state/state.ts'
import { isInBatch } from '../../run/state/tree.ts'
import { button, reasonForm, requestButton } from './controls.ts'
import { correctionsView } from './corrections.ts'
import { lockWayView } from './lock.ts'
import { offeredView } from './plain.ts'
import type { RunPage } from './run-page.ts'
import { statusView } from './status.ts'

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
    `${capitalise(describeRerun(state, stepRun))}.`,
  )
  const recheck = canRecheck
    ? wayView(
        requestButton(page, WAYS_ON.recheck.label, { type: 'recheck', ...base }, prefersRecheck),
        `${capitalise(WAYS_ON.recheck.meaning)}.${actions.some(isBroken) ? ' If they pass, the step ends overridden.' : ''}`,
      )
    : nothing
  const item = isInBatch(stepRun) ? itemOf(stepRun) : undefined
  const heading = isUnknown
    ? `Outcome unknown${item ? ` for ${item}` : ''}`
    : `This step failed${item ? ` for ${item}` : ''}`
  const held = describeHeldItems(state)
  return html`<div class="sg-panel sg-recovery" role="group" aria-label="Ways on" tabindex="-1">
    ${held ? html`<p class="sg-owed" role="status">${held}</p>` : nothing}
    <p>${statusView(isUnknown ? 'unknown' : 'failed', heading)}</p>
    <p class="sg-message">${stepRun.message}</p>
    ${mayHaveActed ? html`<p class="sg-message">Its changes may have been made, in whole or in part. Look before you repeat them.</p>` : nothing}
    ${prefersRecheck ? [recheck, rerun] : [rerun, recheck]} ${overrideView(page, state, stepRun)}
    ${correctionsView(page, state, stepRun)} ${lockWayView(page, state)} ${batchView(page, state, stepRun)}
    ${offeredView(page, state)}
  </div>`
}

function wayView(control: unknown, explanation: string): unknown {
  if (control === nothing) return nothing
  return html`<div class="sg-way">${control}<span class="sg-note">${explanation}</span></div>`
}

function batchView(page: RunPage, state: RunState, stepRun: StepRun): unknown {
  const failed = currentSteps(state).filter(hasFailed)
  const { length } = failed
  const next = failed[(failed.indexOf(stepRun) + 1) % length]
  if (!next || length < 2) return nothing
  const all = { slot: stepRun.key, pace: 'step', seen: state.seen, batch: true } as const
  return html`<div class="sg-batch-ways">
    <p class="sg-note">${listItems(failed)} did not pass. Nothing starts until each has been dealt with.</p>
    <div class="sg-actions">
      ${button(`Show ${itemOf(next)}`, () => page.goTo(next))}
      ${requestButton(page, `Recheck all ${length}`, { type: 'recheck', ...all })}
      ${requestButton(page, `Run all ${length} again`, { type: 'rerun', ...all })}
    </div>
  </div>`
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
