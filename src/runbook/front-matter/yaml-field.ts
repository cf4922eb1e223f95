import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document } from 'yaml'
import type { SourcePosition } from '../../plan/plan.ts'
import type { Source } from '../source/source.ts'
import { suggest } from '../../plan/suggest.ts'

interface Origin {
  source: Source
  document: Document
  positionAt: (offset: number) => SourcePosition
}

/** A value in YAML, with its key and place. Scalars keep their spelling, and a wrong shape is reported. */
export class YamlField {
  readonly key: string
  readonly place: SourcePosition
  private readonly node: unknown
  private readonly origin: Origin

  constructor(origin: Origin, key: string, node: unknown, place: SourcePosition) {
    this.origin = origin
    this.key = key
    this.node = isAlias(node) ? (node.resolve(origin.document) ?? node) : node
    this.place = place
  }

  get isMap(): boolean {
    return isMap(this.node)
  }

  get isList(): boolean {
    return isSeq(this.node)
  }

  get isBlank(): boolean {
    return this.node === null || (isScalar(this.node) && !this.node.source && this.node.type === 'PLAIN')
  }

  /** Whether it is null, or a list with a null in it. */
  get holdsNull(): boolean {
    const nodes = isSeq(this.node) ? this.node.items : [this.node]
    return nodes.some((node) => isScalar(node) && node.type === 'PLAIN' && ['null', '~'].includes(node.source ?? ''))
  }

  error(reason: string, remedy: string): void {
    this.origin.source.error(this.place, 'front-matter', reason, remedy)
  }

  text(): string | undefined {
    if (this.node === null) return ''
    if (isScalar(this.node)) return this.node.source ?? ''
    return this.mismatch('text', 'Write one value, in quotes if it starts with a sign such as "[", "{" or "*".')
  }

  oneOf<Word extends string>(words: readonly Word[]): Word | undefined {
    const text = this.text()
    const word = words.find((candidate) => candidate === text)
    if (text !== undefined && word === undefined) {
      this.error(`Expected ${words.join(' or ')} for "${this.key}", but found "${text}".`, suggest(text, words))
    }
    return word
  }

  list(): string[] | undefined {
    if (!isSeq(this.node)) return this.mismatch('a list', 'Write it as [one, two].')
    return this.items().flatMap((item) => item.text() ?? [])
  }

  items(): YamlField[] {
    return isSeq(this.node) ? this.node.items.map((item) => new YamlField(this.origin, this.key, item, this.place)) : []
  }

  /** With `known`, any other key is reported and left out. */
  fields(known?: readonly string[]): Map<string, YamlField> {
    const fields = new Map<string, YamlField>()
    if (!isMap(this.node)) {
      if (!this.isBlank) this.mismatch('keys and values', 'Write it as { key: value }, or one "key: value" a line.')
      return fields
    }
    for (const { key, value } of this.node.items) {
      const name = isScalar(key) ? (key.source ?? '') : String(key)
      const place = isNode(key) && key.range ? this.origin.positionAt(key.range[0]) : this.place
      const field = new YamlField(this.origin, name, value, place)
      if (!known || known.includes(name)) fields.set(name, field)
      else field.error(`"${this.key}" has an unknown key, "${name}".`, suggest(name, known))
    }
    return fields
  }

  private mismatch(wanted: string, remedy: string): undefined {
    const { node } = this
    const other = isMap(node) ? 'keys and values' : isSeq(node) ? 'a list' : 'an alias with no anchor'
    const found = this.isBlank ? 'nothing' : isScalar(node) ? 'text' : other
    this.error(`Expected ${wanted} for "${this.key}", but found ${found}.`, remedy)
    return undefined
  }
}

/** `yaml` starts on `firstLine` of the source. Text that is not YAML is reported, and reads as blank. */
export function readYaml(source: Source, name: string, yaml: string, firstLine: number): YamlField {
  const lineCounter = new LineCounter()
  const document = parseDocument(yaml, { schema: 'failsafe', lineCounter, prettyErrors: false })
  const positionAt = (offset: number): SourcePosition => {
    const { line, col } = lineCounter.linePos(offset)
    return { file: source.file, line: Math.max(line, 1) + firstLine - 1, column: Math.max(col, 1) }
  }
  for (const { pos, message } of document.errors) {
    const line = yaml.slice(lineCounter.lineStarts[lineCounter.linePos(pos[0]).line - 1]).split('\n', 1)[0] ?? ''
    const remedy = line.includes('\u00A0')
      ? 'This line has a no-break space. Retype it as a plain space.'
      : 'Check the indentation and the keys, and quote values that hold signs such as ">", "*" or ": ".'
    source.error(positionAt(pos[0]), 'front-matter', `Expected valid YAML: ${message}.`, remedy)
  }
  const contents = document.errors.length > 0 ? null : document.contents
  return new YamlField({ source, document, positionAt }, name, contents, positionAt(0))
}
