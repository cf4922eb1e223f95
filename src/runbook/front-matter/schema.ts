// The front matter as a JSON Schema, for editors. The parser reads the YAML itself, to keep spellings and places.
import * as z from 'zod'
import { TYPES } from './input.ts'
import { VARIABLE_NAME } from '../../plan/template.ts'

const scalar = z.union([z.string(), z.number(), z.boolean()])
const name = z.string().regex(VARIABLE_NAME)
const range = z.union([z.string(), z.number()])

const input = z.strictObject({
  type: z.enum(TYPES).describe('Default: string, or choice where there are options.'),
  default: z.union([scalar, z.array(scalar)]).describe('The value when none is given. A list may have several.'),
  description: scalar.describe('Shown beside the question.'),
  options: z.array(scalar).min(1).describe('The values that are allowed.'),
  pattern: scalar.describe('A JavaScript pattern that the whole value must match.'),
  secret: z.boolean().describe('The value is never shown or stored.'),
  optional: z.boolean().describe('The input may be empty, and is empty when not given.'),
  ask: z.enum(['later']).describe('Ask for it when a step first names it.'),
  from: z.string().min(1).describe('A bash command that prints the value when a run starts, if none was given.'),
  'options-from': z.string().min(1).describe('A bash command that prints the choices, one a line.'),
})

const requirement = z.strictObject({
  range: range.describe('Such as ">=1.6". Default: any version.'),
  version: z.string().min(1).describe('A shell command that prints the version, in place of --version.'),
})

const frontMatter = z.looseObject({
  title: scalar.describe("The runbook's name. Default: the first heading, then the file's name."),
  description: scalar.describe('A line about the runbook.'),
  inputs: z
    .record(name, input.partial().nullable())
    .nullable()
    .describe('The values that the operator gives, each as a variable of its name.'),
  secrets: z.array(name).describe('Variables that cells set to secrets.'),
  'not-secret': z.array(name).describe('Variables whose names end like those of secrets, and that hold none.'),
  requires: z
    .record(z.string(), z.union([range, requirement.partial()]))
    .nullable()
    .describe('Programs that must be there before the first step, each with a range of versions or "*".'),
  lock: z.union([z.string().min(1), z.number()]).describe('A name that one unfinished run at a time may hold.'),
  cwd: scalar.describe("The first cell's folder, relative to the file. Default: where the command was started."),
  override: z.enum(['never']).describe('No step of this runbook can be overridden or dropped.'),
  env: z.record(name, scalar).describe('Variables for every cell. `${NAME}` is replaced by an input.'),
  presets: z
    .record(z.string(), z.record(name, z.union([scalar, z.array(scalar)])).nullable())
    .describe('Sets of values for the inputs, such as staging and production. --preset picks one.'),
})

export function jsonSchema(): object {
  const about = { title: "A Stepgate runbook's front matter", description: 'Other keys are left to the site.' }
  return z.toJSONSchema(frontMatter.partial().meta(about), { target: 'draft-7' })
}
