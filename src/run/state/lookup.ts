import { namesAlwaysAssigned } from '../../plan/assignments.ts'
import { collectedText } from '../../plan/items.ts'
import { MAX_EXPORTED_BYTES } from '../../plan/limits.ts'
import { namesExpandedIn } from '../../plan/names.ts'
import type { Template } from '../../plan/plan.ts'
import { inWords, type Lookup } from '../../plan/template.ts'
import { dropOf } from './drops.ts'
import { underGiven } from './given.ts'
import type { Act, Group, Inputs, RunState, Scope, StepRun } from './state.ts'
import { scopesAround } from './tree.ts'
import { startingValues, textIn, type Values, type Variable, withChanges } from './values.ts'

/** The values that a step or loop begins with, or would if it were next. */
export function valuesBefore(state: RunState, node: StepRun | Group): Values {
  const { children, debt } = node.scope
  if (debt) return valuesOfAct(state, debt.act)
  const position = children[node.scope.cursor] === node ? node.scope.cursor : children.indexOf(node)
  const values = valuesAt(state, node.scope, position)
  const seed = state.created.check?.seeds[seedKeyOf(node)]
  return seed ? withChanges(values, seed) : values
}

/** Names a step's pass, or a group around it, in a way that does not depend on the other steps of the text. */
export function seedKeyOf(node: StepRun | Group): string {
  return `${scopesAround(node).length}${node.scope.suffix}`
}

function valuesAt(state: RunState, scope: Scope, position: number): Values {
  for (let index = position - 1; index >= 0; index--) {
    const earlier = scope.children[index]
    const values = earlier && (earlier.kind === 'step-run' ? earlier.values : valuesAfter(state, earlier))
    if (values) return values
  }
  const { group, locals } = scope
  if (!group) return startingValues(state.cwd)
  const { node, entry = valuesBefore(state, group) } = group
  const names = node.kind === 'loop' ? [node.item] : Object.keys(node.bindings)
  return withChanges(entry, { variables: locals ?? Object.fromEntries(names.map((name) => [name, null])) })
}

/** A loop's changes end with each pass, unless collected. An included runbook's changes stay, except to its inputs. */
function valuesAfter(state: RunState, group: Group): Values | undefined {
  const { node, entry, passes } = group
  if (node.kind === 'loop') {
    if (!entry || !node.collect) return entry
    const variables = Object.fromEntries(node.collect.map((name) => [name, collect(state, group, name)]))
    return withChanges(entry, { variables })
  }
  const [pass] = passes
  return entry && pass?.locals ? valuesAfterInclude(group, valuesAt(state, pass, pass.children.length)) : entry
}

/** What the including runbook sees of the values that an included one has. */
export function valuesAfterInclude({ entry, passes }: Group, last: Values): Values {
  const variables = new Map(last.variables)
  for (const name of Object.keys(passes[0]?.locals ?? {})) {
    const outer = entry?.variables.get(name)
    if (outer === undefined) variables.delete(name)
    else variables.set(name, outer)
  }
  return { ...last, variables }
}

function collect(state: RunState, group: Group, name: string): Variable {
  const { entry, passes, collectsEarlierValues } = group
  const setIn = (pass: Scope): Variable | null => {
    // A drop in a later loop does not change what this one has collected.
    const drop = dropOf(state, pass)
    if (drop && scopesAround(drop.stepRun).includes(pass)) return null
    const left = valuesAt(state, pass, pass.children.length).variables.get(name)
    // Each capture and each change makes a new object, even where the text is the same.
    if (left !== entry?.variables.get(name) || collectsEarlierValues) return left ?? null
    if (!hasAssigned(pass, name)) return null
    const value = left === undefined ? lookupFor(state, group)(name) : undefined
    return left ?? (value === undefined ? null : { value, exported: true })
  }
  const collected = passes.flatMap((pass): [string, Variable | null][] =>
    pass.item === undefined ? [] : [[pass.item, setIn(pass)]],
  )
  const isSecret = collected.some(([, variable]) => variable && !('value' in variable || 'declaration' in variable))
  if (isSecret) return { collected, exported: true }
  return collectedVariable(collected.map(([item, variable]) => [item, textIn(variable)]))
}

/** An assignment in an inner loop, or to an included runbook's input, does not last until the end of the pass. */
function hasAssigned({ children }: Scope, name: string): boolean {
  return children.some((child) =>
    child.kind === 'group'
      ? child.node.kind === 'include' && child.passes.some((pass) => !pass.locals?.[name] && hasAssigned(pass, name))
      : child.step.parts.some(
          (part, index) =>
            part.kind === 'cell' && child.parts[index]?.status === 'passed' && namesAlwaysAssigned(part).includes(name),
        ),
  )
}

/** A value that is too large for the environment is not exported, but shell cells and `${NAME}` still see it. */
export function collectedVariable(values: [string, string | undefined][]): { value: string; exported: boolean } {
  const value = collectedText(values)
  return { value, exported: new TextEncoder().encode(value).length <= MAX_EXPORTED_BYTES }
}

export function valuesOf(state: RunState, node: StepRun | Group): Values {
  return (node.kind === 'step-run' ? node.values : node.entry) ?? valuesBefore(state, node)
}

/** The values with which an act is undone, or its debt paid. */
export function valuesOfAct(state: RunState, { stepRun, given, realFolders }: Act): Values {
  const left = withChanges(valuesOf(state, stepRun), { variables: overwrittenByChecks(state, stepRun) })
  const values = { ...left, realCwd: realFolders.get(left.cwd) ?? left.realCwd }
  return given === state.given ? values : underGiven(values, given)
}

/** A check below the actions may have captured anew a value that they read, such as the leader's name. */
function overwrittenByChecks(state: RunState, { step, parts }: StepRun): Record<string, Variable> | undefined {
  const attempts = parts.flatMap(({ attempt = 0 }) => state.attempts[attempt - 1] ?? [])
  const actions = attempts.filter(({ cell }) => !cell.verify)
  const last = actions.at(-1)
  if (!last || (!step.rollback && !step.owes)) return undefined
  const read = actions.flatMap(({ cell }) => namesExpandedIn(`${cell.code} ${cell.host ?? ''}`))
  const overwritten = attempts.flatMap(({ part, result }) =>
    part > last.part ? Object.keys(result?.changes?.variables ?? {}).filter((name) => read.includes(name)) : [],
  )
  const earlier = overwritten.flatMap((name) => {
    const variable =
      last.result?.changes?.variables?.[name] ?? last.values.variables.get(name) ?? last.given.inputs.get(name)
    return variable ? [[name, variable] as const] : []
  })
  return earlier.length ? Object.fromEntries(earlier) : undefined
}

/** What `${NAME}` means at this step, as far as the journal knows: it has no secrets, and little of the environment. */
export function lookupFor(state: RunState, node: StepRun | Group, values = valuesOf(state, node)): Lookup {
  const lookup = lookupIn(values, state.inputs)
  const { env = {} } = state.created.plan
  return (name) =>
    Object.hasOwn(env, name) && !values.variables.has(name) ? textIn(state.given.environment.get(name)) : lookup(name)
}

export function lookupIn({ variables }: Values, inputs: Inputs): Lookup {
  return (name) => (variables.has(name) ? textIn(variables.get(name)) : (inputs.get(name) ?? undefined))
}

/** The values that a person may be shown, which leave out one that became a secret after it was stored. */
export function shownLookupFor(state: RunState, node: StepRun | Group, values = valuesOf(state, node)): Lookup {
  const lookup = lookupFor(state, node, values)
  return (name) => ('isMasked' in (values.variables.get(name) ?? {}) ? undefined : lookup(name))
}

/** Fills in a template at this step. A variable with no value yet, such as a loop's item, is shown by its name. */
export function textAt(state: RunState, stepRun: StepRun, template: Template): string {
  return template.includes('${') ? inWords(template, shownLookupFor(state, stepRun)) : template
}
