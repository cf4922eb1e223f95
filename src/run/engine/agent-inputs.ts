// Which values an agent may start a run with.
import { type Input, isHidden, type Plan, variableOf } from '../../plan/plan.ts'
import { isSecretName, secretsIn } from '../../secrets/names.ts'

/** Arithmetic, `eval` and `ssh` read a value as code, and any program may read a word that starts with a dash as an option. */
const PLAIN_TEXT = /^[\p{L}\p{N} _.,:/@=+%~-]*$/u
const OPTION = /(^| )-/

/** Why an agent may give this input no value at all, as a clause. */
export function whyNotForAgents(plan: Plan, input: Input): string | undefined {
  if (isHidden(input) || isSecretName(plan, variableOf(input))) return 'it is a secret'
  return input.from === undefined ? undefined : 'it comes from its command'
}

/** No message quotes a value, since it may be a secret. */
export function refusalOfAgentInputs(plan: Plan, given: Record<string, string>): string | undefined {
  const problems = Object.entries(given).flatMap(([name, value]) => {
    const input = plan.inputs.find((each) => each.name === name)
    if (!input) return `This runbook has no input named ${name}.`
    const why = whyNotForAgents(plan, input) ?? whyNotThisValue(plan, input, value)
    return why ? `An agent may not give ${name}, because ${why}.` : []
  })
  return problems.join('\n') || undefined
}

function whyNotThisValue(plan: Plan, input: Input, value: string): string | undefined {
  if (secretsIn(plan, variableOf(input), value).length) return 'this value holds a secret'
  const isFreeText = ['string', 'path', 'list'].includes(input.type) && !(input.pattern ?? input.options)
  const items = input.type === 'list' ? value.split('\n') : [value]
  return isFreeText && items.some((item) => !PLAIN_TEXT.test(item) || OPTION.test(item))
    ? 'a cell could read this value as code or as an option. Without a pattern or options, it may have only letters, digits, spaces and _.,:/@=+%~- and no word may start with a dash'
    : undefined
}
