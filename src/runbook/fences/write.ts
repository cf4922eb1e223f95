/** Writes a fence whose marker no line of the text can close. */
export function fence(info: string, text: string): string {
  const longest = Math.max(2, ...(text.match(/^\s*[`~]+/gm) ?? []).map((run) => run.trim().length))
  const marker = (info.includes('`') ? '~' : '`').repeat(longest + 1)
  return `${marker}${info}\n${text}\n${marker}`
}
