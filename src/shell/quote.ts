/** Text as one shell word. */
export function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`
}

/** The same for a command that a person reads: a simple word stays as it is. */
export function quoteIfNeeded(text: string): string {
  return /^[\w,./:@+-][\w,./:@+=-]*$/.test(text) ? text : quote(text)
}
