// What a run is given from outside its cells: its inputs, its `env` and the operator's shell. Each change of a value
// begins a new `Given`, and each attempt and act keeps the one that it had. So whatever was made can be told from
// what would be made now, and can be undone with the values that it really had.
import { variableOf, type Plan, type Template, type Shell } from '../../plan/plan.ts'
import { mayBePath, templateWithHome } from '../../plan/home.ts'
import { fillIfKnown, literal, substitute } from '../../plan/template.ts'
import type { Inputs, RunState } from './state.ts'
import { startingValues, textIn, type Given, type Values, type Variable } from './values.ts'

/** A template of `env` is filled from these values, so that one such as `PATH: bin:${PATH}` does not read itself. */
export const BEFORE_ENV = startingValues('')

/** What the journal does not know of a template, such as a secret, is left for whoever runs the cell to fill in. */
function variableFrom(template: Template): Variable {
  const value = fillIfKnown(template, () => undefined)
  return { ...(value === undefined ? { template, from: BEFORE_ENV } : { value }), exported: true }
}

function inputTemplates({ inputs: specs }: Plan, inputs: Inputs): Map<string, Template> {
  return new Map(
    specs.flatMap((input): [string, Template][] => {
      const value = inputs.get(input.name)
      if (typeof value !== 'string') return []
      return [[variableOf(input), mayBePath(input) ? templateWithHome(literal(value)) : literal(value)]]
    }),
  )
}

/** Stands for whatever value the shell has, if any. */
export function asInShell(name: string): Variable {
  return { template: `\${${name}}`, from: BEFORE_ENV, exported: true }
}

export function inputVariables(plan: Plan, inputs: Inputs): [string, Variable][] {
  return [...inputTemplates(plan, inputs)].map(([name, template]) => [name, variableFrom(template)])
}

export function envVariables(plan: Plan, inputs: Inputs, shell: Shell = {}): [string, Variable][] {
  const templates = inputTemplates(plan, inputs)
  const sourceOf = (name: string): Template | undefined => {
    const value = shell[name]
    return templates.get(name) ?? (typeof value === 'string' ? literal(value) : undefined)
  }
  return Object.entries(plan.env ?? {}).map(([name, written]) => [name, variableFrom(substitute(written, sourceOf))])
}

type Sources = Pick<RunState, 'inputs' | 'shell' | 'digests' | 'acceptedContexts'>

export function makeGiven(plan: Plan, { inputs, shell = {}, digests, acceptedContexts }: Sources): Given {
  const inherited = Object.entries(shell).map(([name, value]): [string, Variable | null] => [
    name,
    typeof value === 'string' ? { value, exported: true, isInherited: true } : value && asInShell(name),
  ])
  return {
    written: inputs,
    secretCommands: new Map(
      plan.inputs.flatMap((input) =>
        input.from && inputs.get(input.name) === null ? [[variableOf(input), input.from]] : [],
      ),
    ),
    digests: new Map(
      plan.inputs.flatMap((input) => {
        const digest = digests[input.name]
        return digest ? [[variableOf(input), digest]] : []
      }),
    ),
    inputs: new Map(inputVariables(plan, inputs)),
    environment: new Map([...inherited, ...envVariables(plan, inputs, shell)]),
    env: plan.env,
    shell,
    contexts: acceptedContexts,
  }
}

export function describeAddress(digest: string): string {
  return `[secret, address ${digest}]`
}

/** A text that is the same for two variables of a `Given` only if they are. */
export function identityIn(given: Given, name: string): string | undefined {
  const { inputs, secretCommands, digests, environment, shell, contexts } = given
  const [from, digest] = [secretCommands.get(name), digests.get(name)]
  if (from ?? digest) return [from && `$(${from})`, digest && describeAddress(digest)].filter(Boolean).join(' ')
  if (Object.hasOwn(contexts, name)) return contexts[name]
  const variable = environment.has(name) ? environment.get(name) : inputs.get(name)
  if (variable === null) return '(not set)'
  if (!variable || !('template' in variable)) return textIn(variable)
  return substitute(variable.template, (source) => {
    const value = shell[source]
    return value && typeof value === 'object' ? literal(value.masked) : undefined
  })
}

/** The variables and contexts that both have, with other values. */
export function changedBetween(one: Given, other: Given): string[] {
  if (one === other) return []
  const names = [one.inputs, one.secretCommands, one.digests, one.environment].flatMap((each) => [...each.keys()])
  return [...new Set([...names, ...Object.keys(one.contexts)])].filter((name) => {
    const now = identityIn(other, name)
    return now !== undefined && now !== identityIn(one, name)
  })
}

/** The names that only one of the two has in its `env`. */
export function gainedOrLost({ env: one = {} }: Given, { env: other = {} }: Given): string[] {
  return Object.keys({ ...one, ...other }).filter((name) => Object.hasOwn(one, name) !== Object.hasOwn(other, name))
}

/** These values as they were under what was given then. What cells and loops have set still wins. */
export function underGiven(values: Values, given: Given): Values {
  return {
    ...values,
    given: values.given ?? given,
    variables: new Map([...given.inputs, ...given.environment, ...values.variables]),
  }
}
