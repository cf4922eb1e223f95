// What a step will act on, for a person who is about to start it.
import { clip } from '../expect/output/shown.ts'
import { namesUsedBy, soundsSecret } from '../plan/names.ts'
import { isHidden, variableOf, type Input } from '../plan/plan.ts'
import { inputsBehind } from '../run/actions/dependencies.ts'
import { whyFixed } from '../run/engine/changing-inputs.ts'
import { valuesOf } from '../run/state/lookup.ts'
import type { RunState, StepRun } from '../run/state/state.ts'
import { shownText } from '../run/state/values.ts'

/** Values are clipped, because a baseline or a long list would push the step out of sight. */
export const LONGEST_VALUE = 160

/** The names that the step mentions, and the inputs that point its programs at a target, as KUBECONFIG does. */
function namesAt(state: RunState, stepRun: StepRun): Set<string> {
  return new Set([...namesUsedBy(stepRun.step), ...inputsBehind(state, stepRun, [], 1)])
}

/** A value of `null` is a secret, or has a name that suggests one. A name that has no value yet is left out. */
export function valuesNamedBy(state: RunState, stepRun: StepRun): [name: string, value: string | null][] {
  const { variables } = valuesOf(state, stepRun)
  const { notSecret = [] } = state.created.plan
  return [...namesAt(state, stepRun)].flatMap((name): [string, string | null][] => {
    const label = state.created.plan.inputs.find((input) => variableOf(input) === name)?.name ?? name
    const isSet = variables.has(name) ? variables.get(name) !== null : state.inputs.has(label)
    const value = variables.has(name) ? shownText(variables.get(name)) : (state.inputs.get(label) ?? undefined)
    if (!isSet) return []
    return [
      [
        label,
        value === undefined || (soundsSecret(label) && !notSecret.includes(label)) ? null : clip(value, LONGEST_VALUE),
      ],
    ]
  })
}

/** The inputs of this step that no step has used yet, so that they can change without going back. */
export function correctableAt(state: RunState, stepRun: StepRun): Input[] {
  const names = namesAt(state, stepRun)
  return openInputsOf(state).filter((input) => names.has(variableOf(input)) && !whyFixed(state, input))
}

/** The inputs that have a value which is no secret. */
export function openInputsOf({ created, inputs }: RunState): Input[] {
  return created.plan.inputs.filter(({ name }) => typeof inputs.get(name) === 'string')
}

/** The secret inputs that have been given. Any of them may have been mistyped, and can be given again. */
export function givenSecretsOf({ created, inputs, isPasted }: RunState): Input[] {
  return isPasted ? [] : created.plan.inputs.filter((input) => isHidden(input) && inputs.get(input.name) === null)
}
