import type { Template } from '../plan/plan.ts'
import type { Lookup } from '../plan/template.ts'
import { patternSource } from './modes/regex.ts'

/** Compiles a `<Trouble>`'s `match`, in which values are plain text. @throws SyntaxError or ValueError */
export function symptomPattern(match: Template, lookup: Lookup): RegExp {
  return new RegExp(patternSource(match, lookup), 'm')
}
