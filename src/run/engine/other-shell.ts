// What stands in the way of going on under another shell.
import { namesUsedBy } from '../../plan/names.ts'
import type { Shell } from '../../plan/plan.ts'
import { namesIn } from '../../plan/template.ts'
import { givenTo } from '../fold/given.ts'
import { currentSteps } from '../progress/status.ts'
import { changedBetween } from '../state/given.ts'
import type { Group, RunState, StepRun } from '../state/state.ts'
import { scopesAround, stepRunsIn } from '../state/tree.ts'

export interface EnteredGroup {
  group: Group
  first: StepRun
  refusal: string
}

/** The variables that would have other values under this shell, those of `env` included. */
export function changedByShell(state: RunState, shell: Shell): string[] {
  return changedBetween(state.given, givenTo({ ...state, shell: { ...state.shell, ...shell } }))
}

/** A loop or an include that is under way has read its values on entry, and would go on with the old shell's. */
export function groupEnteredWith(state: RunState, changed: string[]): EnteredGroup | undefined {
  for (const { group } of currentSteps(state).flatMap(scopesAround)) {
    const [first] = group ? stepRunsIn(group) : []
    if (!group || !first || !stepRunsIn(group).some(({ values }) => values)) continue
    const env = group.node.kind === 'include' ? Object.values(group.node.env ?? {}) : []
    const name = [...namesUsedBy(group.node), ...env.flatMap(namesIn)].find((each) => changed.includes(each))
    if (!name) continue
    const refusal = `The ${group.node.kind} that is under way was entered with the old ${name}. Go back to step "${first.key}" to accept this shell.`
    return { group, first, refusal }
  }
  return undefined
}
