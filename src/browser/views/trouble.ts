import { html, nothing } from 'lit-html'
import { isAttemptAt } from '../../run/progress/contingencies.ts'
import { refusalOf } from '../../run/engine/permit.ts'
import type { RunState, StepRun } from '../../run/state/state.ts'
import type { Request } from '../../run/protocol/messages.ts'
import type { Trouble } from '../../plan/plan.ts'
import type { CellProgress } from './cell.ts'
import { requestButton } from './controls.ts'
import type { RunPage } from './run-page.ts'
import { inputsLacking, lackView } from './values.ts'

function requestFor({ seen }: RunState, stepRun: StepRun, { id }: Trouble, part: number): Request {
  return { type: 'trouble', slot: stepRun.key, trouble: id, part, seen }
}

/** What stands between the operator and this symptom's cells, if anything. */
export function troubleObstacleView(page: RunPage, state: RunState, stepRun: StepRun, trouble: Trouble): unknown {
  if (!trouble.parts.length || !page.isUnderWay) return nothing
  if ([...state.running].some((attempt) => isAttemptAt(attempt, trouble))) return nothing
  const refusal = refusalOf(state, requestFor(state, stepRun, trouble, 0), page.isBusy)
  if (refusal) return html`<p class="sg-note">${refusal}</p>`
  const lacking = inputsLacking(page, state, trouble.parts)
  return lacking.length ? lackView(page, `trouble-${trouble.id}`, lacking) : nothing
}

export function troubleButton(
  page: RunPage,
  state: RunState,
  stepRun: StepRun,
  trouble: Trouble,
  part: number,
  { status, attempt }: CellProgress,
): unknown {
  if (status === 'running') return requestButton(page, 'Stop this cell', { type: 'stop', attempt: attempt?.id })
  if (inputsLacking(page, state, trouble.parts.slice(part, part + 1)).length) return nothing
  return requestButton(
    page,
    attempt ? 'Run this cell again' : 'Run this cell',
    requestFor(state, stepRun, trouble, part),
  )
}
