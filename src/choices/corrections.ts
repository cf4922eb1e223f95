// The choices that put something right, and start nothing: another value, an earlier step, or a mended file.
import type { Input } from '../plan/plan.ts'
import { capitalise } from '../plan/wording.ts'
import { correctableAt, givenSecretsOf } from '../report/step-values.ts'
import { pointOfNoReturnAfter } from '../run/actions/acts.ts'
import { hasFailed, isSettled, stepRunsOf } from '../run/progress/status.ts'
import type { RunState, StepRun } from '../run/state/state.ts'
import { turnOf } from '../run/state/tree.ts'
import { at, type Choice, MEANINGS, resumeAt } from './choice.ts'
import { tries } from './ways-on.ts'

export function corrections(state: RunState, stepRun: StepRun): Choice[] {
  const asked = stepRun.question?.kind === 'input' ? stepRun.question.names : []
  const secrets = givenSecretsOf(state).filter(({ name }) => !asked.includes(name))
  return [
    ...goingBack(state, stepRun),
    ...correctableAt(state, stepRun).map((input) => giving('change', input, `change ${input.name}`)),
    ...secrets.map((input) => giving('give-again', input, `give ${input.name} again`)),
    ...(state.isPasted ? [] : [reloading(state, stepRun)]),
  ]
}

function giving(id: 'change' | 'give-again', input: Input, meaning: string): Choice {
  return {
    ...{ id, about: 'correction', label: capitalise(meaning), meaning },
    ...{ repeatsAction: false, needs: 'inputs', inputs: [input] },
    request: { type: 'inputs', inputs: {} },
  }
}

function goingBack(state: RunState, current: StepRun): Choice[] {
  const hasBegun = (stepRun: StepRun): boolean =>
    isSettled(stepRun) || (stepRun === current && (current.values !== undefined || hasFailed(current)))
  const steps = stepRunsOf(state)
    .filter((stepRun) => !stepRun.scope.debt && hasBegun(stepRun))
    .map((stepRun) => ({ stepRun, isBarred: pointOfNoReturnAfter(state, turnOf(stepRun)) !== undefined }))
  if (!steps.length) return []
  return [
    {
      ...{ id: 'from', about: 'correction', label: 'Go back', meaning: MEANINGS.from, needs: 'key', steps },
      warning: 'It and all later steps have to be run again, and nothing is undone.',
      repeatsAction: state.acts.length > 0,
      command: hasFailed(current) ? resumeAt(state, current.key, '--from STEP') : undefined,
      request: { type: 'from', ...at(state, current), key: '' },
    },
  ]
}

/** The command also tries the step again, in the way that comes first. The request starts nothing. */
function reloading(state: RunState, stepRun: StepRun): Choice {
  const [way] = hasFailed(stepRun) ? tries(state, stepRun) : []
  return {
    ...{ id: 'reload', about: 'correction', label: 'Reload', meaning: 'reload the file, which you have edited' },
    repeatsAction: way?.repeatsAction ?? false,
    command: way && resumeAt(state, stepRun.key, `--reload --${way.id}`),
    commandNote: way?.id === 'rerun' ? 'Then run the step again.' : 'Then recheck.',
    request: { type: 'reload', version: '', seen: state.seen },
    needs: 'version',
  }
}
