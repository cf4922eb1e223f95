// People paste a list from a values file into a form, with its dashes or its brackets.

/** Matches a line that begins `- item`, `[item` or `key: [item`. */
const LOOKS_LIKE_YAML = /^[ \t]*(- |([\w.-]+: +)?\[)/m

/** Returns the items of a YAML list, one a line. Any other text is returned as it is. */
export async function readTypedList(text: string): Promise<string> {
  if (!LOOKS_LIKE_YAML.test(text)) return text
  const { parseDocument } = await import('yaml')
  // This schema keeps 1.10 and 007 as they are spelt.
  const document = parseDocument(text, { schema: 'failsafe' })
  const value: unknown = document.errors.length ? undefined : document.toJS()
  const [list, another] = value instanceof Object && !Array.isArray(value) ? Object.values(value) : [value]
  const isItem = (item: unknown): boolean => typeof item === 'string' && /^.+$/.test(item)
  // An IPv6 address in brackets reads as a list of one.
  const isAddress = /^\s*\[[\da-f]*:[\da-f:.]+\]\s*$/i.test(text)
  return Array.isArray(list) && list.every(isItem) && another === undefined && !isAddress ? list.join('\n') : text
}
