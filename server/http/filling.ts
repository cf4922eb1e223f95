// What `serve --inputs` and `--preset` put into the start forms.
import type { Plan } from '../../src/plan/plan.ts'
import { suggest } from '../../src/plan/suggest.ts'
import type { StartForm } from '../../src/site/contract/routes.ts'
import type { Documents } from '../documents/documents.ts'
import { maskerFor, secretsInEnvironment, sortInputs } from '../runner/live/secret-inputs.ts'
import { Refusal } from '../system/refusal.ts'

export interface Filling {
  values: Record<string, string>
  preset?: string
}

export const NO_FILLING: Filling = { values: {} }

export function plansIn(documents: Documents): Plan[] {
  return [...documents.folder.scan().values()].flatMap((file) => documents.read(file).sound?.plan ?? [])
}

/** One file may serve a whole folder, so a name is a slip only if no runbook has it. @throws Refusal */
export function checkFilling(documents: Documents, { values, preset }: Filling): void {
  if (preset === undefined && !Object.keys(values).length) return
  const plans = plansIn(documents)
  const require = (kind: string, name: string, known: string[]): void => {
    const hint = known.length ? ` ${suggest(name, [...new Set(known)])}` : ''
    if (!known.includes(name)) throw new Refusal(`No runbook here has the ${kind} "${name}".${hint}`)
  }
  const inputs = plans.flatMap((plan) => plan.inputs.map(({ name }) => name))
  for (const name of Object.keys(values)) require('input', name, inputs)
  if (preset !== undefined) require('preset', preset, plans.flatMap(({ presets = {} }) => Object.keys(presets)))
}

/** The values that the server has for this runbook, secrets included. */
export function valuesFor(plan: Plan, { values }: Filling): Record<string, string> {
  const own = Object.entries(values).filter(([name]) =>
    plan.inputs.some((input) => input.name === name && input.inPage !== 'set'),
  )
  return { ...secretsInEnvironment(plan), ...Object.fromEntries(own) }
}

/** The page is told only the names of the secrets. */
export function startFormOf(plan: Plan, filling: Filling): StartForm {
  const { recorded, secrets } = sortInputs(plan, valuesFor(plan, filling), maskerFor(plan))
  const open = Object.entries(recorded).flatMap(([name, value]) => (value === null ? [] : [[name, value] as const]))
  const preset = Object.keys(plan.presets ?? {}).find((name) => name === filling.preset)
  return { secretsAtHand: Object.keys(secrets), filled: Object.fromEntries(open), preset }
}
