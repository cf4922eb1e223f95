// Draws each guard's latest try. The article has a guard once, where its author put it.
import { nothing } from 'lit-html'
import { guardsIn } from '../../plan/plan.ts'
import { inWords } from '../../plan/template.ts'
import { isAttemptAt } from '../../run/progress/contingencies.ts'
import { guardsAt, stepsSharing } from '../../run/progress/guards.ts'
import { isFailure, outcomeOf } from '../../run/progress/parts.ts'
import type { RunState } from '../../run/state/state.ts'
import { drawCells, place } from './draw-contingencies.ts'
import { mount, setText } from './mount.ts'
import type { RunPage } from './run-page.ts'
import { unfoldAround } from './show-step.ts'
import { statusView } from './status.ts'
import { drawValuesIn, lookupAt } from './values.ts'

/** @param front The current step's panel. A guard that the step waits for is moved in front of it. */
export function drawGuards(host: HTMLElement, page: RunPage, state: RunState, front: Element | undefined): void {
  const { current } = page
  const inForce = current && page.isUnderWay ? guardsAt(state, current).map(({ guard }) => guard) : []
  for (const guard of guardsIn(state.created.plan.body)) {
    const element = host.querySelector<HTMLElement>(`sg-guard[data-guard="${CSS.escape(guard.id)}"]`)
    if (!element) continue
    const sharing = current && inForce.includes(guard) ? stepsSharing(state, current, guard.id) : undefined
    const keys = sharing && new Set([current, ...sharing].map((each) => each?.key))
    const last = state.attempts.findLast((attempt) => isAttemptAt(attempt, guard) && (keys?.has(attempt.key) ?? true))
    const isOffered = sharing && page.offeredGuard?.() === guard
    drawCells(element, page, state, isOffered ? current : state.stepRuns.get(last?.key ?? ''), guard)
    const lookup = lookupAt(state, sharing ? current : state.stepRuns.get(last?.key ?? ''))
    drawValuesIn(element, lookup)
    setText(element.querySelector('[data-contingency-title]'), inWords(guard.title, lookup))
    const isAwaited = sharing && (isOffered || (last && (last.endedAt === undefined || last === current?.failedGuard)))
    // A quick try would only make the page jump.
    const isSlow = state.isPasted || (last && (isFailure(last) || Date.now() - last.startedAt > 1000))
    place(element, isAwaited && isSlow ? front : undefined)
    if (isAwaited) unfoldAround(element.querySelector('.sg-contingency-body') ?? element)
    mount(element.querySelector('[data-contingency-title]'), 'afterend', last ? statusView(outcomeOf(last)) : nothing)
  }
}
