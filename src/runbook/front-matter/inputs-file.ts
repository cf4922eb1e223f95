import { Source } from '../source/source.ts'
import { ValueError } from '../../plan/template.ts'
import { readYaml } from './yaml-field.ts'

/** One entry of a `.env` file: a blank line, a comment, or `NAME=value`, whose quotes may span lines. */
const ENV_ENTRY =
  /[ \t]*(?:(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=(?:[ \t]*"((?:[^"\\]|\\[^])*)"[ \t]*(?:#.*)?|[ \t]*'([^']*)'[ \t]*(?:#.*)?|(?![ \t]*["'])(.*))|#.*)?(?:\n|$)/y

function parseEnv(text: string, file: string): Map<string, string> {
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
    if (name === undefined) continue
    if (values.has(name)) throw problem(`${name} is given twice. Remove one.`)
    const unescaped = doubleQuoted?.replace(/\\(["\\$`n])/g, (_, sign: string) => (sign === 'n' ? '\n' : sign))
    values.set(name, unescaped ?? singleQuoted ?? bare.replace(/\s#.*/, '').trim())
  }
  return values
}

/** JSON is read as YAML too, so that its numbers keep their spelling. */
function parseYaml(text: string, file: string): Map<string, string> {
  const source = new Source(text, file)
  const values = new Map<string, string>()
  for (const [name, field] of readYaml(source, 'the inputs', text, 1).fields()) {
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
export function parseInputsFile(text: string, file: string): Record<string, string> {
  const plain = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')
  return Object.fromEntries((isEnv(plain, file) ? parseEnv : parseYaml)(plain, file))
}
