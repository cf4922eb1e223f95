import { checkClosed } from './fences/fence.ts'
import type { Source } from './source/source.ts'
import { nodesOf, readMarkdown } from './syntax/tree.ts'

interface ParserError extends Error {
  line?: number
  column?: number
  ruleId?: string
  source?: string
}

function remedyFor({ message, ruleId, source }: ParserError): string {
  if (message.includes('`!`')) return 'Write a comment as {/* text */}.'
  if (ruleId === 'end-tag-mismatch' || /closing (tag|slash)/.test(message)) {
    return 'Give each tag its closing tag, on a line of its own, and close every fence between the two.'
  }
  if (source?.includes('mdxjs-esm')) return 'Start the line with a word other than "import" or "export".'
  return 'Put text that holds "<" or "{" in `backticks`, and the value of an attribute in "quotes".'
}

/** Reports why the text is not MDX, and any open fence: that is often the cause, far from where the parser stopped. */
export function reportSyntaxError(source: Source, thrown: unknown): void {
  const error = thrown as ParserError
  // For a tag that is never closed, the place is only in the message.
  const [, line = 1, column = 1] = /\((\d+):(\d+)-\d+:\d+\)/.exec(error.message) ?? []
  const place = { file: source.file, line: error.line ?? Number(line), column: error.column ?? Number(column) }
  source.error(place, 'syntax', `${error.message}.`, remedyFor(error))
  for (const node of nodesOf(readMarkdown(source.text))) if (node.type === 'code') checkClosed(source, node)
}
