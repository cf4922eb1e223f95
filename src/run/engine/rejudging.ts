// Says when the output of an action is judged under the `expect` blocks that a reload has given it.
import { currentSteps, hasFailed } from '../progress/status.ts'
import type { EventBody } from '../state/events.ts'
import type { StepRun } from '../state/state.ts'
import type { Recorder } from './drive.ts'

export interface Rejudging extends Recorder {
  /** Returns the event that says how it went, or the reason why the output cannot be judged. It records nothing. */
  rejudge(stepRun: StepRun, part: number): EventBody | string
}

function judgementsOf(effects: Rejudging, stepRun: StepRun | undefined): (EventBody | string)[] {
  return stepRun?.parts.flatMap(({ isToBeJudged }, part) => (isToBeJudged ? effects.rejudge(stepRun, part) : [])) ?? []
}

/**
 * Puts the judgements in front of the events of a recheck, or returns the reason for refusing it. A step whose output
 * still fails is not rechecked, since a recheck would accept the failed action.
 */
export function recheckEdited(effects: Rejudging, rechecks: EventBody[]): EventBody[] | string {
  const events: EventBody[] = []
  for (const recheck of rechecks) {
    const judgements = judgementsOf(effects, 'slot' in recheck ? effects.state.stepRuns.get(recheck.slot) : undefined)
    for (const judgement of judgements) {
      if (typeof judgement === 'string') return judgement
      events.push(judgement)
    }
    if (!judgements.some((judgement) => typeof judgement === 'object' && 'message' in judgement)) events.push(recheck)
  }
  return events
}

/** A step that has not failed, such as an item that had passed, is judged as soon as the run is told to go on. */
export function rejudgeWaiting(effects: Rejudging): void {
  for (const stepRun of currentSteps(effects.state).filter((each) => !hasFailed(each))) {
    for (const judgement of judgementsOf(effects, stepRun))
      effects.record(
        typeof judgement === 'string' ? { type: 'step-failed', slot: stepRun.key, message: judgement } : judgement,
      )
  }
}
