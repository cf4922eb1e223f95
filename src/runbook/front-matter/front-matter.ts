import type { Root } from 'mdast'
import { parse as parseToml } from 'smol-toml'
import { isRange } from '../../expect/output/versions.ts'
import type { Plan, Requirement } from '../../plan/plan.ts'
import { nearest } from '../../plan/suggest.ts'
import { namesIn, VARIABLE_NAME } from '../../plan/template.ts'
import { Source, startOf } from '../source/source.ts'
import { checkTemplate, checkVariable } from '../source/variables.ts'
import { isVariable, readEnv } from './environment.ts'
import { KEYS as INPUT_KEYS, readInput } from './input.ts'
import { readYaml, type YamlField } from './yaml-field.ts'

type FrontMatter = Partial<Pick<Plan, 'title'>> &
  Omit<Plan, 'title' | 'body' | 'presets'> & {
    /** This is read once the inputs of included runbooks are known. */
    presets?: YamlField
    /** These are checked once the cells are known. */
    envEntries?: YamlField[]
  }

/** A key that is nearly one of these is taken for a slip. */
const GUARDED_KEYS = ['title', 'description', 'inputs', 'secrets', 'not-secret', 'requires', 'lock', 'cwd', 'override']
export const KEYS = [...GUARDED_KEYS, 'env', 'presets']
const LONGER_FORMS = new Map([['requirements', 'requires']])
const GATING_KEY = /^\[?(?:inputs|secrets|not-secret|requires|lock|cwd)\s*[:=\].]/m
const LOOSE_FRONT_MATTER = new RegExp(`^(?:${GUARDED_KEYS.join('|')}):`)

function isRangeOrTemplate(text: string): boolean {
  return namesIn(text).length > 0 || isRange(text)
}

function readRequirement(source: Source, field: YamlField): Requirement {
  const fields = field.isMap ? field.fields(['range', 'version']) : undefined
  const range = (fields ? fields.get('range') : field)?.text() ?? '*'
  if (!isRangeOrTemplate(range)) {
    const reason = `Expected a version range for ${field.key}, but found "${range}".`
    field.error(reason, 'Write a range in quotes, such as ">=1.6", or "*" for any version.')
  }
  const version = fields?.get('version')?.text()
  if (version?.trim() === '')
    field.error(`The version command of ${field.key} is empty.`, 'Write it, or remove the key.')
  checkTemplate(source, field.place, `${field.key} ${range}`)
  return { program: field.key, range, version }
}

/** Whether a key of plain Markdown's front matter has the form that it has in a runbook. Other tools use the same keys. */
function hasOurForm(field: YamlField): boolean {
  const entries = field.isMap ? [...field.fields().values()] : []
  const keysOf = (entry: YamlField): string[] => (entry.isMap ? [...entry.fields().keys()] : [])
  const isInput = (entry: YamlField): boolean =>
    VARIABLE_NAME.test(entry.key) &&
    (entry.isBlank || (entry.isMap && keysOf(entry).every((key) => nearest(key, INPUT_KEYS))))
  const isRequirement = (entry: YamlField): boolean =>
    entry.isMap
      ? keysOf(entry).every((key) => nearest(key, ['range', 'version']))
      : !entry.isList && isRangeOrTemplate(entry.text() ?? '')
  if (field.isBlank) return true
  if (field.key === 'override') return !field.isMap && !field.isList && field.text() === 'never'
  // To pass over a secret would be to show it.
  if (field.key === 'inputs')
    return field.isMap && (entries.every(isInput) || entries.flatMap(keysOf).includes('secret'))
  if (field.key === 'requires') return field.isMap && entries.every(isRequirement)
  if (field.key === 'secrets' || field.key === 'not-secret')
    return (
      !field.isMap &&
      (!field.isList || field.items().every((item) => !item.isMap && VARIABLE_NAME.test(item.text() ?? '')))
    )
  return !field.isMap && !field.isList
}

function readLock(source: Source, field: YamlField | undefined): string | undefined {
  const name = field?.text()?.trim()
  if (name === '') field?.error('Expected the name of a lock, but found nothing.', 'Name it, or remove the key.')
  if (field && name) checkTemplate(source, field.place, name)
  return name
}

function readOverride(field: YamlField | undefined): Plan['override'] {
  if (field && field.text() !== 'never') field.error('Expected "never" for override.', 'Write that, or remove the key.')
  return field && 'never'
}

function readNames(source: Source, field: YamlField | undefined): string[] | undefined {
  const names = field?.list()
  if (field) for (const name of names ?? []) checkVariable(source, field.place, name)
  return names
}

/** Reports front matter that is TOML, or that Markdown reads as prose, since its `requires` would be lost. */
function checkUnread(source: Source, { children }: Root): void {
  const [first] = children
  if (first && (first.type as string) === 'toml') {
    const reason = 'Expected YAML front matter, but found TOML.'
    source.error(first, 'front-matter', reason, 'Write YAML between "---" lines.')
  }
  const rule = children.findIndex(({ type }) => type !== 'mdxFlowExpression')
  const [opener, next] = [children[rule], children[rule + 1]]
  if (opener?.type === 'thematicBreak' && next && LOOSE_FRONT_MATTER.test(source.text.slice(startOf(next)))) {
    const remedy = 'Put "---" on the very first line of the file, and again after the last key.'
    source.error(opener, 'front-matter', 'This looks like front matter, but would be read as prose.', remedy)
  }
}

/** Plain Markdown's front matter was written for other tools, so its mistakes count only if it has a `GATING_KEY`. */
export function readForeignFrontMatter(source: Source, tree: Root): FrontMatter {
  const [first] = tree.children
  const text = first && 'value' in first && ['yaml', 'toml'].includes(first.type) ? first.value : ''
  const reporting = GATING_KEY.test(text) ? source : new Source(source.text, source.file)
  const read = readFrontMatter(reporting, tree, false)
  return (first?.type as string) === 'toml' ? { ...read, ...titleAndDescriptionIn(text) } : read
}

function titleAndDescriptionIn(toml: string): Pick<FrontMatter, 'title' | 'description'> {
  const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value.trim()) || undefined
  try {
    const { title, description } = parseToml(toml)
    return { title: textOf(title), description: textOf(description) }
  } catch {
    // The title then comes from the first heading.
    return {}
  }
}

export function readFrontMatter(source: Source, tree: Root, isOurs = true): FrontMatter {
  const [first] = tree.children
  if (first?.type !== 'yaml') {
    checkUnread(source, tree)
    return { inputs: [], requires: [] }
  }
  const fields = readYaml(source, 'front matter', first.value, 2).fields()
  for (const [key, field] of fields) {
    if (!isOurs && GUARDED_KEYS.includes(key) && !hasOurForm(field)) {
      const reason = `"${key}" is not written as Stepgate reads it, so it is left to other tools and does nothing here.`
      source.warn(
        field.place,
        'foreign',
        reason,
        'If it is meant for Stepgate, write it as the manual’s format page shows.',
      )
      fields.delete(key)
    }
    const likely = KEYS.includes(key) || !isOurs ? undefined : (LONGER_FORMS.get(key) ?? nearest(key, GUARDED_KEYS))
    if (likely) field.error(`The front matter has an unknown key, "${key}".`, `Did you mean "${likely}"?`)
  }
  const entriesOf = (key: string): YamlField[] => [...(fields.get(key)?.fields().values() ?? [])]
  const inputs = entriesOf('inputs').map((field) => readInput(source, field))
  const saidOpen = entriesOf('inputs').filter(
    (field) => field.isMap && field.fields().get('secret')?.text() === 'false',
  )
  const notSecret = [...(readNames(source, fields.get('not-secret')) ?? []), ...saidOpen.map(({ key }) => key)]
  const env = fields.get('env')
  const isEnvOurs = isOurs || inputs.length > 0 || (env?.isMap && entriesOf('env').every(isVariable))
  const templates = isEnvOurs ? readEnv(source, env, inputs) : undefined
  return {
    title: fields.get('title')?.text()?.trim() || undefined,
    description: fields.get('description')?.text(),
    inputs,
    env: templates,
    envEntries: templates && entriesOf('env').filter(isVariable),
    presets: isOurs || inputs.length ? fields.get('presets') : undefined,
    requires: entriesOf('requires').map((field) => readRequirement(source, field)),
    cwd: fields.get('cwd')?.text() || undefined,
    lock: readLock(source, fields.get('lock')),
    override: readOverride(fields.get('override')),
    secrets: readNames(source, fields.get('secrets')),
    notSecret: notSecret.length ? notSecret : undefined,
  }
}
