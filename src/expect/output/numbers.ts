import { compareNumber } from 'lossless-json'
import type { Template } from '../../plan/plan.ts'
import { fill, ValueError, type Lookup } from '../../plan/template.ts'
import { quote } from './shown.ts'

const NUMBER = /^(?:\+|(-))?(?=\.?\d)(\d*)(?:\.(\d*))?(e[-+]?\d{1,4})?\s?%?$/i
const COMPARISON = /^(<=|>=|==|!=|<|>)(.*)$/s

/** For each operator, the results of `compareNumber` that satisfy it. */
const SATISFIED_BY: Record<string, number[]> = {
  '<': [-1],
  '<=': [-1, 0],
  '==': [0],
  '!=': [-1, 1],
  '>=': [0, 1],
  '>': [1],
}

export interface Bound {
  /** The comparison, with its value filled in. */
  text: string
  holdsFor(number: string): boolean
}

/** The number that this text is, as JSON spells it. It stays text, so that no digit is lost. */
export function numberIn(text: string): string | undefined {
  const [found, sign = '', whole = '', fraction, exponent = ''] = NUMBER.exec(text.trim()) ?? []
  if (found === undefined) return undefined
  if (!/[1-9]/.test(whole + (fraction ?? ''))) return '0'
  return `${sign}${BigInt(whole)}${fraction ? `.${fraction}` : ''}${exponent}`
}

export function isBound(line: Template): boolean {
  return COMPARISON.test(line.trim())
}

/** Reads a line such as `< 80`. The operator is the author's, and never comes from a value. @throws ValueError */
export function readBound(line: Template, lookup: Lookup): Bound {
  const [, operator = '', operand = line] = COMPARISON.exec(line.trim()) ?? []
  const written = fill(operand, lookup, 'refuse').trim()
  const [limit, results] = [numberIn(written), SATISFIED_BY[operator]]
  const text = `${operator} ${written}`.trim()
  if (limit === undefined || !results)
    throw new ValueError(`Expected a comparison with a number, such as "< 80", but found ${quote(text)}.`)
  return { text, holdsFor: (number) => results.includes(compareNumber(number, limit)) }
}
