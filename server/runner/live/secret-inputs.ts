import type { Plan } from '../../../src/plan/plan.ts'
import type { InputValues } from '../../../src/run/state/events.ts'
import type { Masker } from '../../../src/secrets/masker.ts'

/** Splits inputs into what may be recorded and what may not. An ordinary input that contains a secret counts as one. */
export function sortInputs(
  plan: Plan,
  given: Record<string, string>,
  masker: Masker,
): { recorded: InputValues; secrets: Record<string, string> } {
  const entries = Object.entries(given)
  for (const [name, value] of entries) {
    if (plan.secrets?.includes(name) || plan.inputs.some((input) => input.name === name && input.secret))
      masker.learn(value)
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
