import { Source } from '../source/source.ts'
import { ValueError } from '../../plan/template.ts'
import { readYaml, type YamlField } from './yaml-field.ts'

/** Says whether to pass an entry over. `inner` are the keys that its value has, at any depth. */
export type PassesOver = (name: string, inner: string[]) => boolean

/** One entry of a `.env` file: a blank line, a comment, or `NAME=value`, whose quotes may span lines. */
const ENV_ENTRY =
  /[ \t]*(?:(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=(?:[ \t]*"((?:[^"\\]|\\[^])*)"[ \t]*(?:#.*)?|[ \t]*'([^']*)'[ \t]*(?:#.*)?|(?![ \t]*["'])(.*))|#.*)?(?:\n|$)/y

function parseEnv(text: string, file: string, passesOver?: PassesOver): Map<string, string> {
  const values = new Map<string, string>()
  const entries = new RegExp(ENV_ENTRY)
  while (entries.lastIndex < text.length) {
    const start = entries.lastIndex
    // The line is not quoted in the message, since it may hold a secret.
    const problem = (message: string): ValueError =>
      new ValueError(`${file}:${text.slice(0, start).split('\n').length}: ${message}`)
    const entry = entries.exec(text)
    if (!entry) throw problem('Expected NAME=value, with nothing after a closing quote and no quote left open.')
    const [, name, doubleQuoted, singleQuoted, bare = ''] = entry
    if (name === undefined || passesOver?.(name, [])) continue
    if (values.has(name)) throw problem(`${name} is given twice. Remove one.`)
    const unescaped = doubleQuoted?.replace(/\\(["\\$`n])/g, (_, sign: string) => (sign === 'n' ? '\n' : sign))
    values.set(name, unescaped ?? singleQuoted ?? bare.replace(/\s#.*/, '').trim())
  }
  return values
}

/** An alias may lead back to what holds it, so each place is entered once. */
function keysIn(field: YamlField, seen = new Set<string>()): string[] {
  const fields = [field, ...field.items()].flatMap((each) => (each.isMap ? [...each.fields().values()] : []))
  return fields.flatMap((each) => {
    const place = `${each.place.line}:${each.place.column}`
    return seen.has(place) ? [] : [each.key, ...keysIn(each, seen.add(place))]
  })
}

/** JSON is read as YAML too, so that its numbers keep their spelling. */
function parseYaml(text: string, file: string, passesOver?: PassesOver): Map<string, string> {
  const source = new Source(text, file)
  const values = new Map<string, string>()
  for (const [name, field] of readYaml(source, 'the inputs', text, 1).fields()) {
    if (passesOver?.(name, keysIn(field))) continue
    const items = field.isList ? field.list() : undefined
    if (items?.some((item) => item.includes('\n'))) field.error(`An item of ${name} spans lines.`, 'Keep each to one.')
    if (field.holdsNull) field.error(`Expected a value for ${name}, but found null.`, 'Give a value, or leave it out.')
    values.set(name, items?.join('\n') ?? field.text() ?? '')
  }
  const [first] = source.diagnostics
  if (!first) return values
  const message = `${file}:${first.place.line}: ${first.reason} ${first.remedy}`
  throw new ValueError(/\.json$/i.test(file) ? message.replace('valid YAML', 'valid JSON') : message)
}

function isEnv(text: string, file: string): boolean {
  if (/\.(json|ya?ml)$/i.test(file)) return false
  const firstEntry = text.split('\n').find((line) => /^\s*[^#\s]/.test(line)) ?? ''
  return /\.env(\.[^/]*)?$/i.test(file) || /^\s*(export\s+)?\w+\s*=/.test(firstEntry)
}

/** @throws ValueError */
export function parseInputsFile(text: string, file: string, passesOver?: PassesOver): Record<string, string> {
  const plain = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')
  // A failed export leaves an empty file, and the defaults would then choose the target.
  if (!plain.trim()) throw new ValueError(`${file} is empty. Check what wrote it, or leave it out of the command.`)
  return Object.fromEntries((isEnv(plain, file) ? parseEnv : parseYaml)(plain, file, passesOver))
}
