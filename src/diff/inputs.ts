import { type Input, variableOf } from '../plan/plan.ts'
import { type Change, harmless, weaker } from './change.ts'
import { compareFields, type Rules, unreported } from './fields.ts'
import { compareHelpers } from './helpers.ts'
import { pairUp } from './pairing.ts'
import type { Versions } from './version.ts'

/** These only refuse more values than a string does. A list is split, and a path is expanded. */
const NARROWER_THAN_STRING = ['number', 'boolean', 'choice', 'semver', 'ip']

const RULES: Rules<Input> = {
  description: unreported,
  // These two are compared with the other secrets.
  secret: unreported,
  mayBeSecret: unreported,
  type: (old, now) => old.type === 'string' && NARROWER_THAN_STRING.includes(now.type),
  options: ({ options: was }, { options: is }) =>
    is !== undefined && is.every((option) => was?.includes(option) ?? true),
  pattern: (old) => old.pattern === undefined,
  optional: (_, now) => !now.optional,
  // Without its default, a value has to be given. Any other default may turn a check or an action to another target.
  default: (_, now) => now.default === undefined && !now.optional,
}

/** `file` is the file that declares them, on each side. */
export function compareInputs(old: Input[], now: Input[], files: [string, string], versions: Versions): Change[] {
  const { pairs, gone, added } = pairUp(old, now, ({ name }) => name)
  const commandsOf = (input: Input): string => [input.from, input.optionsFrom, input.default].join('\n')
  return [
    ...gone.map((input) =>
      versions.now.dependsOn(variableOf(input))
        ? weaker(`The input ${input.name} is gone, but may still be read.`)
        : harmless(`The input ${input.name} is gone.`),
    ),
    ...added.map((input) =>
      ((input.default ?? input.from) !== undefined || input.optional) && versions.old.dependsOn(variableOf(input))
        ? weaker(`The input ${input.name} is new, and gives a value to a name that may have been read before.`)
        : harmless(`The input ${input.name} is new.`),
    ),
    ...[...pairs].flatMap(([was, is]) => [
      ...compareFields(was, is, `the input ${is.name}`, RULES),
      ...compareHelpers(
        versions.old.helpersIn(commandsOf(was), files[0]),
        versions.now.helpersIn(commandsOf(was), files[1]),
        `the input ${is.name}`,
      ),
    ]),
  ]
}
