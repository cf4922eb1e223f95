import { checkInput } from '../../plan/inputs.ts'
import type { Input, InputType } from '../../plan/plan.ts'
import type { Source } from '../source/source.ts'
import { checkVariable } from '../source/variables.ts'
import type { YamlField } from './yaml-field.ts'

export const KEYS = ['type', 'default', 'description', 'options', 'pattern', 'secret', 'optional', 'ask']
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

function readDefault(field: YamlField, input: Input): string | undefined {
  if (field.isBlank) {
    field.error(`Expected a default for ${input.name}, but found nothing.`, 'Give a value, or write "optional: true".')
    return undefined
  }
  const value = input.type === 'list' && field.isList ? field.list()?.join('\n') : field.text()
  const problem = value === undefined ? undefined : checkInput({ ...input, default: value }, value)
  if (problem) field.error(`The default does not fit: ${problem}`, 'Change the default, or what the input accepts.')
  return value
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
  }
  if (input.options && !fields.has('type')) input.type = 'choice'
  if (input.options?.length === 0 || (input.type === 'choice' && !fields.has('options'))) {
    spec.error(`Expected options for ${input.name}, but found none.`, 'Add "options: [one, two]".')
  }
  const fallback = fields.get('default')
  if (fallback) input.default = readDefault(fallback, input)
  return input
}
