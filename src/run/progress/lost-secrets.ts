// Secrets live only in a runner's memory, so a runner that resumes a run has to be given them again.
import { namesInCode } from '../../plan/names.ts'
import type { Input } from '../../plan/plan.ts'
import { namesIn } from '../../plan/template.ts'
import type { EventOf } from '../state/events.ts'
import type { Attempt, MadeSecret, RunState, SecretValue } from '../state/state.ts'
import type { Changes, Setting, ShellFunction, Values, Variable } from '../state/values.ts'

export interface KnownSecrets {
  hasInput(name: string): boolean
  /** Whether the secret that this attempt put in this variable or function is at hand. */
  remembers(attempt: number, name: string): boolean
  /** Whether only an earlier runner has had this value, or only a cell that never reported it. */
  lacks?(secret: SecretValue): boolean
}

/** The name under which a secret's earlier values are asked for. No variable can have it. */
export const earlierName = (name: string): string => `${name}.earlier`

/** These stand in for a variable's name where a secret has none: it was typed for a program, or set by loaded code. */
export const [TYPED, SOURCED] = ['typed', 'sourced']
const NAMELESS = new Map([
  [TYPED, 'Programs in this run have been given hidden answers'],
  [SOURCED, 'Code that this run has loaded with source or eval may have set secrets'],
])

/** Every lost secret counts, even if no cell names it: a program may read it from the environment or print it. */
export function lostInputs(state: RunState, known: KnownSecrets): string[] {
  const inputs = [...state.inputs].flatMap(([name, value]) => (value === null && !known.hasInput(name) ? name : []))
  const made = latestSecrets(state).filter(
    ({ name, attempt, isForgone }) => !isForgone && !known.remembers(attempt, name),
  )
  const earlier = earlierSecrets(state).filter((secret) => !secret.isForgone && known.lacks?.(secret))
  return [...inputs, ...made.map(({ name }) => name), ...new Set(earlier.map(({ name }) => earlierName(name)))]
}

export function noteSecret(
  state: RunState,
  attempt: Attempt,
  { name, isRepeat, digest }: Pick<EventOf<'secret-made'>, 'name' | 'isRepeat' | 'digest'>,
): void {
  const stepRun = attempt.act?.stepRun ?? state.stepRuns.get(attempt.key)
  const isInput = state.created.plan.inputs.some((input) => input.name === name)
  const before = state.secrets.findLast((made) => made.name === name)
  if (before && isRepeat) before.isRepeated = true
  if (stepRun && !isInput) state.secrets.push({ name, attempt: attempt.id, stepRun, digest })
  else state.replacedSecrets.push({ name })
}

/** An empty answer goes on without a secret's earlier values or, under its own name, without any of its values. */
export function forgoSecret(state: RunState, asked: string): void {
  for (const secret of earlierSecrets(state)) secret.isForgone ||= earlierName(secret.name) === asked
  for (const made of state.secrets) made.isForgone ||= made.name === asked
}

/** The values that no later step is given, and that a cell may yet print from a file or a log. */
export function earlierSecrets(state: RunState): SecretValue[] {
  const latest = latestSecrets(state)
  return [...state.secrets.filter((made) => !made.isRepeated && !latest.includes(made)), ...state.replacedSecrets]
}

/** The latest secret in each variable. One whose step has been reopened is left out, as that step makes it again. */
export function latestSecrets(state: RunState): MadeSecret[] {
  const standing = state.secrets.filter(({ stepRun }) => state.stepRuns.get(stepRun.key) === stepRun)
  return [...new Map(standing.map((made) => [made.name, made])).values()]
}

/** The secrets that cells made, as inputs, so that each can be asked for like one. */
export function askedAgain(state: RunState): Input[] {
  const ask = (name: string, description: string): Input => ({
    name,
    type: 'string',
    description: `${description}, or leave it empty to go on without`,
    secret: true,
    optional: true,
    askLater: true,
  })
  return [
    ...latestSecrets(state).map(({ name, stepRun }) =>
      ask(name, `Step "${stepRun.key}" made this secret. Give it again, so that it stays masked`),
    ),
    ...[...new Set(earlierSecrets(state).map(({ name }) => name))].map((name) =>
      ask(
        earlierName(name),
        `${NAMELESS.get(name) ?? `${name} has had other values in this run, or may have had`}, which a cell could print. Give them with spaces between, so that they stay masked`,
      ),
    ),
  ]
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
  known: KnownSecrets,
): string | undefined {
  const lost = [...values.variables, ...values.functions, ...values.settings].flatMap(([name, thing]) => {
    const attempt = lostAttempt(name, thing, known)
    return attempt === undefined ? [] : [{ name, attempt, exported: thing && 'exported' in thing && thing.exported }]
  })
  if (!lost.length) return undefined
  const inDefinitions = [...values.functions.values(), ...values.settings.values()].flatMap((thing) =>
    thing && 'text' in thing ? namesInCode(thing.text) : [],
  )
  const isNamed = (word: string): boolean => used.has(word) || inDefinitions.includes(word)
  const needed = lost.filter(
    ({ name, exported }) => exported || namesInCode(name.replace(/^alias /, '')).every(isNamed),
  )
  const [first] = needed.sort((a, b) => a.attempt - b.attempt)
  const maker = first && state.attempts[first.attempt - 1]?.key
  return first && `${first.name} held a secret, which is never stored. Go back to step "${maker}", which makes it.`
}

export function hasLostSecret({ variables = {} }: Changes, known: KnownSecrets): boolean {
  return Object.entries(variables).some(([name, variable]) => lostAttempt(name, variable, known) !== undefined)
}

function lostAttempt(
  name: string,
  thing: Variable | ShellFunction | Setting | null,
  known: KnownSecrets,
): number | undefined {
  if (thing && 'template' in thing) {
    return namesIn(thing.template)
      .map((source) => lostAttempt(source, thing.from.variables.get(source) ?? null, known))
      .find(Boolean)
  }
  if (thing && 'collected' in thing)
    return thing.collected.map(([, each]) => lostAttempt(name, each, known)).find(Boolean)
  return thing && 'withheld' in thing && !known.remembers(thing.withheld, name) ? thing.withheld : undefined
}
