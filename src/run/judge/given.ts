import { variableOf, type Contingency, type Input } from '../../plan/plan.ts'
import { inputTarget, itemTarget, type Target } from '../../plan/targets.ts'
import type { RunState, StepRun } from '../state/state.ts'
import { scopesAround } from '../state/tree.ts'
import { textIn } from '../state/values.ts'

/** What a variable is, where the operator or a loop gave it: a target, or an input that a cell may change. */
export type GivenAs = (name: string) => Target | 'input' | undefined

export function givenIn(state: RunState, stepRun: StepRun, part: number, contingency?: Contingency): GivenAs {
  // What the last cell of a symptom or a rollback leaves reaches no other.
  return (name) => (contingency && part === contingency.parts.length - 1 ? undefined : givenAs(state, stepRun, name))
}

function givenAs(state: RunState, stepRun: StepRun, name: string): Target | 'input' | undefined {
  const { plan } = state.created
  const ofInput = (input: Input, given: string | undefined): Target | 'input' =>
    inputTarget(plan, input, given) ?? 'input'
  const found = scopesAround(stepRun).flatMap(({ group, item, locals }) => {
    const { node, passes = [] } = group ?? {}
    if (node?.kind === 'include') {
      return node.inputs.filter((input) => input.name === name).map((input) => ofInput(input, textIn(locals?.[name])))
    }
    return node?.item === name && item !== undefined
      ? [
          itemTarget(
            name,
            item,
            passes.flatMap((pass) => pass.item ?? []),
          ),
        ]
      : []
  })
  const input = plan.inputs.find((each) => variableOf(each) === name)
  const all = [...(input ? [ofInput(input, state.inputs.get(input.name) ?? undefined)] : []), ...found]
  // An included runbook's input that takes the name of a target around it stands for the same thing.
  return all.findLast((each) => each !== 'input') ?? all[0]
}
