// Each limit is far above real use, and is there so that a mistake is refused at once.
import { ValueError } from './template.ts'

/** The parser takes seconds for a megabyte. */
export const MAX_FILE_BYTES = 2 * 1024 * 1024
/** The parser's time grows with the square of the depth. */
export const MAX_NESTING = 100
/** The plan is held by every viewer, and stored with every run. */
export const MAX_STEPS = 5000
export const MAX_ITEMS = 10_000
/** Linux starts no program while one environment variable is over 128 KiB. */
export const MAX_EXPORTED_BYTES = 128_000
/** Judged output is held in memory whole, since a verdict on a part of it would prove nothing. */
export const MAX_JUDGED_MEGABYTES = 64
/** Each item of a batch has a terminal and processes of its own. */
export const MAX_PARALLEL = 256

const TOO_DEEP = new RegExp(
  `^(?:[ \\t]*(?:>|[-*+](?= )|\\d{1,9}[.)](?= ))){${MAX_NESTING + 1}}|[[{]{${MAX_NESTING + 1}}`,
  'm',
)

/** Checks the limits that can be checked before the text is parsed. @throws ValueError */
export function checkText(text: string): void {
  if (text.length > MAX_FILE_BYTES) throw new ValueError(tooLarge())
  if (TOO_DEEP.test(text)) throw new ValueError(tooDeep())
}

export function tooLarge(): string {
  return `The file is larger than ${MAX_FILE_BYTES / 1024 / 1024} MB.`
}

export function tooDeep(): string {
  return `Lists, quotes, emphasis, brackets or tags are nested more than ${MAX_NESTING} deep.`
}
