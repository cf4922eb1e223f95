// Compares two texts of one piece of a plan, field by field. A field that has no rule weakens whenever it differs, so a
// field that is added to the plan later cannot slip through a review.
import { firstDifference } from '../expect/output/text.ts'
import { differingKeys } from '../plan/evidence.ts'
import { type Change, ifCertain, quoted } from './change.ts'

/** A rule says whether the difference is harmless, or else gives the changes to report in its place. */
export type Rules<Piece> = { [Key in keyof Piece]?: (old: Piece, now: Piece) => boolean | Change[] }

/** The rule for a field that is compared elsewhere, or is only prose. */
export const unreported = (): Change[] => []

/** The manual's word for each field whose own name is another. */
const WRITTEN_AS: Record<string, string> = {
  askLater: 'ask: later',
  isUnresolved: 'unresolved',
  isOtherwise: '<Otherwise>',
  lang: 'language',
  promptHost: 'the host in the prompt',
}

/** `owner` names the piece, as in "the check". */
export function compareFields<Piece extends object>(
  old: Piece,
  now: Piece,
  owner: string,
  rules: Rules<Piece>,
): Change[] {
  return differingKeys(old, now).flatMap((key) => {
    const verdict = ifCertain(() => rules[key]?.(old, now))
    if (Array.isArray(verdict)) return verdict
    const name = WRITTEN_AS[key] ?? key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)
    return { what: describe(`"${name}" of ${owner}`, old[key], now[key]), weakens: !verdict }
  })
}

export function describe(subject: string, was: unknown, is: unknown): string {
  const [old, now] = [textOf(was), textOf(is)]
  if (is === undefined || is === false) return `${subject} is gone${was === true ? '' : `: it was ${quoted(old)}`}.`
  if (was === undefined || was === false) return `${subject} is new${is === true ? '' : `: ${quoted(now)}`}.`
  const offset = firstDifference(old, now)
  return `${subject} has changed from ${quoted(old, offset)} to ${quoted(now, offset)}.`
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '')
}
