// A secret may be given again at any time, as a login is. One that holds another address is another target.
import { variableOf, type Input } from '../../src/plan/plan.ts'
import { inputsBehind, namesReadBy } from '../../src/run/actions/dependencies.ts'
import { whyFixed } from '../../src/run/engine/changing-inputs.ts'
import { latestSecrets } from '../../src/run/progress/lost-secrets.ts'
import { openRollbacks } from '../../src/run/progress/undoing.ts'
import type { Remade } from '../../src/run/protocol/messages.ts'
import { valuesOf } from '../../src/run/state/lookup.ts'
import type { Act, RunState, StepRun } from '../../src/run/state/state.ts'
import { compareTurns } from '../../src/run/state/tree.ts'
import { hasOtherAddress, madeWithAddress } from './live/addresses.ts'

/** An act that has used this input, and that has yet to be rolled back or paid for. */
function actThatNeeds(state: RunState, input: Input): Act | undefined {
  return [...openRollbacks(state).map(({ act }) => act), ...state.unpaid].find(({ stepRun }) => {
    const cells = [...stepRun.step.parts, ...(stepRun.step.rollback?.parts ?? [])].filter(
      (part) => part.kind === 'cell',
    )
    const names = namesReadBy(cells, valuesOf(state, stepRun))
    return inputsBehind(state, stepRun, names, state.attempts.length + 1).includes(variableOf(input))
  })
}

/** `from` is the step that the run goes back to with this change. */
export function refusalOfSecrets(
  state: RunState,
  { inputs, remade }: { inputs?: Record<string, string>; remade?: Remade },
  from?: StepRun,
): string | undefined {
  const given = { ...remade?.inputs, ...inputs }
  for (const [name, value] of Object.entries(given)) {
    const other = `${name} holds another address than it did.`
    const made = latestSecrets(state).find((secret) => secret.name === name)
    const isMadeAgain = made && from && compareTurns(made.stepRun, from) >= 0
    if (
      made &&
      value &&
      !isMadeAgain &&
      !madeWithAddress(state, name, value) &&
      hasOtherAddress(made.digest, name, value)
    )
      return `${other} Give the one that step "${made.stepRun.key}" made, or go back to that step without it.`
    const input = state.created.plan.inputs.find((each) => each.name === name)
    if (!input || !hasOtherAddress(state.digests[name], name, value)) continue
    // A secret that comes from a command is fetched again, with the old values, for an old rollback.
    const act = !state.fetched.has(name) && actThatNeeds(state, input)
    if (act)
      return `${other} Step "${act.stepRun.key}" has acted on the old one, and could no longer be undone there, since a secret is never stored. Give the old address, or abort this run and start a new one.`
    const fixed = !state.isAborting && whyFixed(state, input, from)
    if (fixed) return `${other} ${fixed} Otherwise give it with the old address.`
  }
  return undefined
}
