// Which of the current steps need a person, and why. In a batch, most of them are not on show.
import { capitalise } from '../../plan/wording.ts'
import { withRollbackFailure } from '../../report/rollback-failure.ts'
import { isOfStep } from '../../run/progress/contingencies.ts'
import { standingOf } from '../../run/progress/standing.ts'
import { currentSteps, hasFailed } from '../../run/progress/status.ts'
import type { RunState, Standing, StepRun } from '../../run/state/state.ts'
import type { RunPage } from './run-page.ts'
import { formatElapsed } from './words.ts'

type Page = Pick<RunPage, 'link' | 'current'>

export interface Attention {
  stepRun: StepRun
  kind: 'failure' | 'prompt' | 'hang'
  icon: Standing
  word: string
  text: string
}

/** The running step that the bar names. A prompt comes before a hang, and the step on show before the others. */
export function stalledOf(page: Page, state: RunState): Attention | undefined {
  const all = attentionsOf(page, state)
  const prompts = all.filter(({ kind }) => kind === 'prompt')
  const stalled = prompts.length ? prompts : all.filter(({ kind }) => kind === 'hang')
  return stalled.find(({ stepRun }) => stepRun === page.current) ?? stalled[0]
}

export function attentionsOf({ link }: Page, state: RunState): Attention[] {
  return currentSteps(state).flatMap((stepRun): Attention | [] => {
    const message = withRollbackFailure(state, stepRun, stepRun.message) ?? ''
    const icon = standingOf(state, stepRun)
    if (hasFailed(stepRun)) return { stepRun, kind: 'failure', icon, word: capitalise(icon), text: message }
    const own = [...state.running].filter((attempt) => attempt.key === stepRun.key && isOfStep(attempt))
    const [watch] = own.flatMap(({ id }) => link?.watches.get(id) ?? [])
    if (watch?.prompt) return { stepRun, kind: 'prompt', icon: 'waiting', word: 'Asking', text: watch.prompt }
    if (!watch?.isHung) return []
    const text = `It has printed nothing for ${formatElapsed(Date.now() - watch.silentSince)}.`
    return { stepRun, kind: 'hang', icon: 'unknown', word: 'May be stuck', text }
  })
}
