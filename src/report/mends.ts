// How a run got past each of its failures.
import { inWords } from '../plan/template.ts'
import { apply, startState } from '../run/fold/fold.ts'
import { isOfStep, isRollback } from '../run/progress/contingencies.ts'
import { hasPassed, isFailure } from '../run/progress/parts.ts'
import { isSettled } from '../run/progress/status.ts'
import type { RunEvent } from '../run/state/events.ts'
import type { Attempt, RunState } from '../run/state/state.ts'

/** For each attempt that did not pass, and that the run has since got past: one sentence that says how. */
export function mendsIn([created, ...events]: RunEvent[]): Map<number, string> {
  const mends = new Map<number, string>()
  if (created?.type !== 'created') return mends
  const state = startState(created)
  const open = new Map<Attempt, Set<string>>()
  for (const event of events) {
    const running = [...state.running]
    apply(state, event)
    for (const attempt of running) {
      const counts = isOfStep(attempt) || isRollback(attempt.contingency)
      if (counts && isFailure(attempt)) open.set(attempt, new Set())
    }
    for (const [attempt, ways] of open) {
      const way = wayIn(state, event, attempt)
      if (way) ways.add(way)
      const ending = endingOf(state, event, attempt)
      if (!ending) continue
      const after = ways.size ? ` after ${new Intl.ListFormat('en-GB').format(ways)}` : ''
      mends.set(attempt.id, `${ending}${after}.`)
      open.delete(attempt)
    }
  }
  return mends
}

function wayIn({ attempts }: RunState, event: RunEvent, { key }: Attempt): string | undefined {
  if (event.type === 'reloaded') return 'a change to the runbook'
  if (event.type === 'reopened') return `going back to step "${event.slot}"`
  if (event.type === 'rechecked' && event.slot === key) return 'a recheck'
  if (event.type === 'rerun' && event.slot === key) return 'running the step again'
  if (event.type === 'inputs-given') {
    // Each new runner is given the secrets again, which changes nothing.
    const names = Object.keys(event.inputs).filter((name) => event.inputs[name] !== null)
    return names.length ? `giving ${names.join(', ')}` : undefined
  }
  const contingency = event.type === 'aside-started' && event.beside === key && attempts.at(-1)?.contingency
  return contingency && contingency.kind === 'trouble' && !isRollback(contingency)
    ? `following “${inWords(contingency.title)}”`
    : undefined
}

function endingOf(state: RunState, event: RunEvent, failed: Attempt): string | undefined {
  if (!isOfStep(failed)) {
    const again = event.type === 'cell-ended' ? state.attempts[event.attempt - 1] : undefined
    const isSame = again?.contingency && again.act === failed.act && again.cell.code === failed.cell.code
    return isSame && hasPassed(again) ? `The cell then passed in attempt ${again.id}` : undefined
  }
  const stepRun = state.stepRuns.get(failed.key)
  if (!stepRun || !isSettled(stepRun)) return undefined
  return stepRun.phase === 'passed' ? 'The step then passed' : `The step was then ${stepRun.phase}`
}
