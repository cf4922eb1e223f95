import type { ChoiceSummary, RunSummary } from '../report/json.ts'
import { summarise } from '../report/summary.ts'
import type { RunState } from '../run/state/state.ts'
import type { Choice } from './choice.ts'

export function summariseChoice({ id, label, meaning, warning, command, repeatsAction }: Choice): ChoiceSummary {
  return { id, label, meaning, warning, command: command && `stepgate ${command}`, repeatsAction }
}

/** What `--json` prints. It has the choices that a command can take. */
export function summariseWith(state: RunState, choices: Choice[]): RunSummary {
  return { ...summarise(state), choices: choices.filter(({ command }) => command).map(summariseChoice) }
}
