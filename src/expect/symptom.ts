import type { Template } from '../plan/plan.ts'
import { type Lookup, segmentsOf } from '../plan/template.ts'
import { escape } from './modes/regex.ts'

/** A `<Trouble>`'s `match`, in which values are plain text. @throws SyntaxError or ValueError */
export function troublePattern(match: Template, lookup: Lookup): RegExp {
  const pieces = segmentsOf(match, lookup, 'refuse').map(({ text, isValue }) => (isValue ? escape(text) : text))
  return new RegExp(pieces.join(''), 'm')
}
