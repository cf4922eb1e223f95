// Secrets live only in a runner's memory, so a run that is resumed by another has to get them back first.
import type { Input } from '../../plan/plan.ts'
import { namesIn } from '../../plan/template.ts'
import type { Attempt, MadeSecret, RunState } from '../state/state.ts'
import type { Changes, ShellFunction, Values, Variable } from '../state/values.ts'

export interface SecretMemory {
  hasInput(name: string): boolean
  /** Whether the secret that this attempt put in this variable or function is at hand. */
  remembers(attempt: number, name: string): boolean
}

/** All of them count, named or not: a program may read one from its environment, or print it from a file. */
export function lostInputs(state: RunState, memory: SecretMemory): string[] {
  const inputs = [...state.inputs].flatMap(([name, value]) => (value === null && !memory.hasInput(name) ? name : []))
  const made = latestSecrets(state).filter(
    ({ name, attempt, isForgone }) => !isForgone && !memory.remembers(attempt, name),
  )
  return [...inputs, ...made.map(({ name }) => name)]
}

export function noteSecret(state: RunState, attempt: Attempt, name: string): void {
  const slot = attempt.act?.slot ?? state.slots.get(attempt.slot)
  const isInput = state.created.plan.inputs.some((input) => input.name === name)
  if (slot && !isInput) state.secrets.push({ name, attempt: attempt.id, slot })
}

/** One for each variable. Where the run has gone back over the step that made one, that step is to make it again. */
export function latestSecrets(state: RunState): MadeSecret[] {
  const standing = state.secrets.filter(({ slot }) => state.slots.get(slot.key) === slot)
  return [...new Map(standing.map((made) => [made.name, made])).values()]
}

/** The secrets that cells made, as inputs, so that each can be asked for like one. */
export function askedAgain(state: RunState): Input[] {
  return latestSecrets(state).map(({ name, slot }) => ({
    name,
    type: 'string',
    description: `Step "${slot.key}" made this secret. Give it again, so that it stays masked, or leave it empty to go on without`,
    secret: true,
    optional: true,
    askLater: true,
  }))
}

/** The inputs, and the secrets that cells made, that have these names. */
export function inputsNamed(state: RunState, names: string[]): Input[] {
  return [...state.created.plan.inputs, ...askedAgain(state)].filter(({ name }) => names.includes(name))
}

/** Why code that mentions these names cannot run, if a secret that a cell made for it is gone. */
export function lostSecret(
  state: RunState,
  values: Values,
  used: ReadonlySet<string>,
  memory: SecretMemory,
): string | undefined {
  const lost = [...values.variables, ...values.functions].flatMap(([name, thing]) => {
    const attempt = lostAttempt(name, thing, memory)
    return attempt === undefined ? [] : [{ name, attempt, exported: thing?.exported }]
  })
  if (!lost.length) return undefined
  const inFunctions = [...values.functions.values()].flatMap(
    (thing) => (thing && 'text' in thing && thing.text.match(/\w+/g)) || [],
  )
  const needed = lost.filter(({ name, exported }) => exported || used.has(name) || inFunctions.includes(name))
  const [first] = needed.sort((a, b) => a.attempt - b.attempt)
  const maker = first && state.attempts[first.attempt - 1]?.slot
  return first && `${first.name} held a secret, which is never stored. Go back to step "${maker}", which makes it.`
}

export function hasLostSecret({ variables = {} }: Changes, memory: SecretMemory): boolean {
  return Object.entries(variables).some(([name, variable]) => lostAttempt(name, variable, memory) !== undefined)
}

function lostAttempt(name: string, thing: Variable | ShellFunction | null, memory: SecretMemory): number | undefined {
  if (thing && 'template' in thing) {
    return namesIn(thing.template)
      .map((source) => lostAttempt(source, thing.from.variables.get(source) ?? null, memory))
      .find(Boolean)
  }
  if (thing && 'collected' in thing)
    return thing.collected.map(([, each]) => lostAttempt(name, each, memory)).find(Boolean)
  return thing && 'withheld' in thing && !memory.remembers(thing.withheld, name) ? thing.withheld : undefined
}
