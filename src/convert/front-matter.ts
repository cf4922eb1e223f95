// Declares the placeholders, tabs and unset variables of plain Markdown as a runbook's inputs.
import { stringify } from 'yaml'
import { namesUsedBy } from '../plan/names.ts'
import { type Input, type Plan, type Step, stepsOf, variableOf } from '../plan/plan.ts'
import { listedInputs } from '../plan/variables.ts'
import { Source } from '../runbook/source/source.ts'
import { checkVariable } from '../runbook/source/variables.ts'

/** An input of one of these names would change how every program behaves. */
const ENVIRONMENT = /^(USER|HOME|SHELL|LANG|TERM|TMPDIR|HOSTNAME|LOGNAME|EDITOR|TZ|KUBECONFIG|(PG|LC_|LD_|AWS_)\w+)$/

/** Gives each placeholder's variable a name such as NODE_NAME, which nothing else in the document has. */
export function namesFor({ inputs }: Plan, codes: string): Map<string, string> {
  const names = new Map<string, string>()
  for (const { name, variable } of inputs) {
    if (variable === undefined) continue
    const stem = name
      .toUpperCase()
      .replace(/[^A-Z\d]+/g, '_')
      .replace(/^_|_$/g, '')
    const isFree = (candidate: string): boolean => {
      const scratch = new Source('', '')
      checkVariable(scratch, {}, candidate)
      const taken = [...names.values(), ...inputs.flatMap((input) => (input.variable ? [] : input.name))]
      return (
        !scratch.diagnostics.length &&
        !ENVIRONMENT.test(candidate) &&
        !taken.includes(candidate) &&
        !new RegExp(`\\b${candidate}\\b`).test(codes)
      )
    }
    names.set(variable, [stem, `THE_${stem}`].find(isFree) ?? variable)
  }
  return names
}

export function frontMatterOf(plan: Plan, names: Map<string, string>, inCases: ReadonlySet<Step>): string {
  const { title, description, requires, lock, cwd, override, secrets, notSecret, env, presets } = plan
  const always = new Set(
    stepsOf(plan.body)
      .filter((step) => !inCases.has(step))
      .flatMap((step) =>
        step.when ? [step.when.outer ? '' : 'name' in step.when ? step.when.name : ''] : [...namesUsedBy(step)],
      ),
  )
  const declare = (input: Input): [string, object] => {
    const { type, options, pattern, secret, optional, askLater, variable, inPage } = input
    // What every run needs is asked for at the start, so that none stops half way for want of a value.
    const isLate = askLater && !((variable ?? inPage ?? options) && always.has(variableOf(input)))
    const fields = {
      type: type === 'string' || type === 'choice' ? undefined : type,
      ...{ description: input.description, default: input.default, options, pattern },
      ...{ secret: secret || undefined, optional: optional || undefined, ask: isLate ? 'later' : undefined },
      ...{ from: input.from, 'options-from': input.optionsFrom },
    }
    return [names.get(variableOf(input)) ?? input.name, fields]
  }
  const needs = requires.map(({ program, range, version }) => [program, version ? { range, version } : range])
  const mapOf = (entries: unknown[][]): object | undefined => (entries.length ? Object.fromEntries(entries) : undefined)
  const keys = {
    title,
    description,
    requires: mapOf(needs),
    lock,
    cwd,
    override,
    secrets,
    'not-secret': notSecret,
    inputs: mapOf(listedInputs(plan).map(declare)),
    env,
    presets,
  }
  return `---\n${stringify(keys, { lineWidth: 0 })}---`
}
