// Reads `env` and `presets`. Sites use both keys too, so each counts only where it has Stepgate's form.
import { startsAtOthersHome, templateWithHome } from '../../plan/home.ts'
import { checkInput, resolveInputs } from '../../plan/inputs.ts'
import type { Input, Plan, Template } from '../../plan/plan.ts'
import { namesIn, substitute, VARIABLE_NAME } from '../../plan/template.ts'
import type { Source } from '../source/source.ts'
import { checkTemplate, checkVariable } from '../source/variables.ts'
import { readValue } from './input.ts'
import type { YamlField } from './yaml-field.ts'

const PRESET_NAME = /^[\p{L}\p{N}][^\p{C}]{0,59}$/u

function entriesOf(field: YamlField | undefined): YamlField[] {
  return field?.isMap ? [...field.fields().values()] : []
}

export function isVariable(entry: YamlField): boolean {
  return VARIABLE_NAME.test(entry.key) && !entry.isMap && !entry.isList
}

export function readEnv(source: Source, field: YamlField | undefined, inputs: Input[]): Plan['env'] {
  const entries = entriesOf(field)
  if (!field || !entries.length) return undefined
  if (!entries.every(isVariable) && !entries.some(({ key }) => /^[A-Z][^a-z]*$/.test(key))) {
    const reason = '"env" does not map names to text, so it is left to the site and sets nothing.'
    return void source.warn(field.place, 'foreign', reason, 'If it is meant for the cells, write "NAME: text" in it.')
  }
  const env = new Map<string, Template>()
  for (const entry of entries) {
    const { key, place } = entry
    const template = templateWithHome(entry.text() ?? '')
    if (key !== 'PATH') checkVariable(source, place, key)
    checkTemplate(source, place, template)
    if (startsAtOthersHome(template) && template.includes('/'))
      entry.error(`${key} starts at another user's home folder, which is not looked up.`, 'Write the whole path.')
    if (entry.holdsNull) entry.error(`Expected text for ${key}, but found null.`, 'Give a value, or "" for none.')
    if (inputs.some(({ name }) => name === key)) entry.error(`${key} is an input already.`, 'Remove one of the two.')
    for (const name of namesIn(template).filter((each) => each !== key && !env.has(each))) {
      if (inputs.some((input) => input.name === name && input.askLater))
        entry.error(`Every cell gets ${key}, but ${name} is asked for only later.`, 'Remove "ask: later".')
      if (entries.some((other) => other.key === name))
        entry.error(`${key} needs ${name}, which comes after it.`, `Put ${name} first.`)
    }
    env.set(
      key,
      substitute(template, (name) => env.get(name)),
    )
  }
  return Object.fromEntries(env)
}

function readPreset(preset: YamlField, inputs: Input[]): Record<string, string> {
  if (!PRESET_NAME.test(preset.key)) preset.error('Expected a short name for the preset.', 'Name it, such as staging.')
  const values = [...preset.fields().values()].flatMap((field) => {
    const refuse = (problem: string, remedy: string): [] => {
      field.error(`In the preset "${preset.key}": ${problem}`, remedy)
      return []
    }
    const input = inputs.find(({ name }) => name === field.key)
    if (!input)
      return refuse(resolveInputs(inputs, { [field.key]: '' }).problems[0]?.message ?? '', 'Declare it, or remove it.')
    if (input.secret) return refuse(`${input.name} is a secret.`, 'Remove it, and fetch it with "from".')
    if (field.holdsNull) return refuse(`${input.name} is null.`, 'Give a value, or leave it out.')
    const value = readValue(field, input) ?? ''
    const problem = checkInput(input, value)
    return problem ? refuse(problem, 'Change the value, or what the input accepts.') : [[input.name, value] as const]
  })
  return Object.fromEntries(values)
}

/** `inputs` are those of the whole run, since an included runbook may add some. */
export function readPresets(field: YamlField | undefined, { inputs, secrets = [] }: Plan): Plan['presets'] {
  const presets = entriesOf(field)
  if (!presets.some(({ isMap }) => isMap)) return undefined
  const specs = inputs.map((input) => (secrets.includes(input.name) ? { ...input, secret: true } : input))
  return Object.fromEntries(presets.map((preset) => [preset.key, readPreset(preset, specs)]))
}
