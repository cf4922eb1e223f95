import { isMap, parseDocument } from 'yaml'

const BETWEEN_RULES = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/

/** A `---` on the first line may be a plain rule. It is then written as `***`, so that what follows it is read. */
export function keepOpeningRule(text: string): string {
  const [, inside = ''] = BETWEEN_RULES.exec(text) ?? []
  if (!inside.trim()) return text
  const hasBlocks = /^ {0,3}(```|~~~|<Step\b)/m.test(inside)
  const hasKeys = /^["']?[\w-]+["']?\s*:/m.test(inside)
  // Keys with a mistake among them are still front matter, so that the mistake is reported.
  if (hasKeys && !hasBlocks && !/^\s*\n/.test(inside)) return text
  const { contents, errors } = parseDocument(inside, { schema: 'failsafe' })
  return (errors.length ? hasKeys && !hasBlocks : isMap(contents)) ? text : `***${text.slice(3)}`
}
