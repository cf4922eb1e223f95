import { variableOf, type Plan } from '../../../src/plan/plan.ts'
import type { InputValues } from '../../../src/run/state/events.ts'
import { Masker } from '../../../src/secrets/masker.ts'
import { isSpeltIn, secretsIn } from '../../../src/secrets/names.ts'

export function learnEnvironment(masker: Masker, plan: Plan, env: NodeJS.ProcessEnv): void {
  for (const [name, value = ''] of Object.entries(env)) learnValue(masker, plan, name, value)
}

/** Tells the masker of the secrets in a variable, or that its author has said that it holds none. */
export function learnValue(masker: Masker, plan: Plan, name: string, value: string): void {
  const secrets = secretsIn(plan, name, value)
  for (const secret of secrets) masker.learn(secret)
  if (!secrets.length && plan.notSecret?.includes(name)) masker.disclose(value)
}

/** A masker for what comes before a run. It knows the secrets in this environment. */
export function maskerFor(plan: Plan, env: NodeJS.ProcessEnv = process.env): Masker {
  const masker = new Masker((text) => isSpeltIn(plan, text))
  learnEnvironment(masker, plan, env)
  return masker
}

/** Splits inputs into what may be recorded and what may not. An ordinary input that contains a secret counts as one. */
export function sortInputs(
  plan: Plan,
  given: Record<string, string>,
  masker: Masker,
): { recorded: InputValues; secrets: Record<string, string> } {
  const entries = Object.entries(given)
  for (const [name, value] of entries) {
    const input = plan.inputs.find((each) => each.name === name)
    const found = secretsIn(plan, input ? variableOf(input) : name, value)
    for (const secret of found) masker.learn(secret)
    if (!found.includes(value)) masker.disclose(value)
  }
  const secrets = Object.fromEntries(entries.filter(([, value]) => masker.isIn(value)))
  return {
    secrets,
    recorded: Object.fromEntries(entries.map(([name, value]) => [name, Object.hasOwn(secrets, name) ? null : value])),
  }
}

/** Secret inputs may come from the environment, which keeps them off the command line. */
export function secretsInEnvironment(plan: Plan): Record<string, string> {
  const names = plan.inputs.filter(({ secret }) => secret).map(({ name }) => name)
  return Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])))
}
