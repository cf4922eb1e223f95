/** Text as one shell word. */
export function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`
}

/** Quotes text for a command that a person reads, so a simple word stays as it is. */
export function quoteIfNeeded(text: string): string {
  return /^[\w,./:@+-][\w,./:@+=-]*$/.test(text) ? text : quote(text)
}
