import { COMPONENT_LINE } from './fence.ts'

/** Writes a fence whose marker no line of the text can close, and that is not taken to have been left open. */
export function fence(info: string, text: string): string {
  const showsComponent = text.split('\n').some((line) => COMPONENT_LINE.test(line))
  const longest = Math.max(showsComponent ? 3 : 2, ...(text.match(/^\s*[`~]+/gm) ?? []).map((run) => run.trim().length))
  const marker = (info.includes('`') ? '~' : '`').repeat(longest + 1)
  return `${marker}${info}\n${text}\n${marker}`
}
