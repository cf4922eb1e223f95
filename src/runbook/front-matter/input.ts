import { checkInput } from '../../plan/inputs.ts'
import type { Input, InputType } from '../../plan/plan.ts'
import type { Source } from '../source/source.ts'
import { checkVariable } from '../source/variables.ts'
import type { YamlField } from './yaml-field.ts'

export const KEYS = [
  'type',
  'default',
  'description',
  'options',
  'pattern',
  'secret',
  'optional',
  'ask',
  'from',
  'options-from',
]
export const TYPES: InputType[] = ['string', 'number', 'boolean', 'choice', 'semver', 'ip', 'path', 'list']

function readPattern(field: YamlField | undefined): string | undefined {
  const pattern = field?.text()
  try {
    RegExp(pattern ?? '')
    return pattern
  } catch (error) {
    field?.error(`${(error as Error).message}.`, 'Write a JavaScript pattern, in single quotes.')
    return undefined
  }
}

export function readValue(field: YamlField, { type }: Input): string | undefined {
  return type === 'list' && field.isList ? field.list()?.join('\n') : field.text()
}

function readDefault(field: YamlField, input: Input): string | undefined {
  if (field.isBlank) {
    field.error(`Expected a default for ${input.name}, but found nothing.`, 'Give a value, or write "optional: true".')
    return undefined
  }
  const value = readValue(field, input)
  const problem = value === undefined ? undefined : checkInput({ ...input, default: value }, value)
  if (problem) field.error(`The default does not fit: ${problem}`, 'Change the default, or what the input accepts.')
  return value
}

/** Keys that cannot stand beside a command, each with the reason. */
const CONFLICTS: Record<string, Record<string, string>> = {
  from: { default: 'the default would never be used', ask: 'the command runs when the run starts' },
  'options-from': {
    options: 'only one of them can give the choices',
    secret: 'the choices are shown and stored',
    ask: 'the command runs when the run starts',
  },
}

function readCommand(fields: Map<string, YamlField>, key: string): string | undefined {
  const field = fields.get(key)
  const command = field?.text()?.trim()
  if (command === '')
    field?.error(`Expected a command for "${key}", but found nothing.`, 'Write it, or remove the key.')
  for (const [other, reason] of Object.entries(CONFLICTS[key] ?? {})) {
    const isSet = fields.has(other) && (other !== 'secret' || fields.get(other)?.text() === 'true')
    if (isSet) field?.error(`"${key}" does not go with "${other}": ${reason}.`, 'Remove one of the two.')
  }
  return command
}

export function readInput(source: Source, spec: YamlField): Input {
  checkVariable(source, spec.place, spec.key)
  const fields = spec.fields(KEYS)
  const isOn = (key: string): boolean => fields.get(key)?.oneOf(['true', 'false']) === 'true'
  const input: Input = {
    name: spec.key,
    type: fields.get('type')?.oneOf(TYPES) ?? 'string',
    description: fields.get('description')?.text(),
    options: fields.get('options')?.list(),
    pattern: readPattern(fields.get('pattern')),
    secret: isOn('secret'),
    optional: isOn('optional'),
    askLater: fields.get('ask')?.oneOf(['later']) === 'later',
    from: readCommand(fields, 'from'),
    optionsFrom: readCommand(fields, 'options-from'),
  }
  if (input.options && !fields.has('type')) input.type = 'choice'
  if (input.options?.length === 0 || (input.type === 'choice' && !fields.has('options') && !input.optionsFrom)) {
    spec.error(`Expected options for ${input.name}, but found none.`, 'Add "options: [one, two]".')
  }
  const fallback = fields.get('default')
  if (fallback) input.default = readDefault(fallback, input)
  return input
}
