// Says which of two values is the greater, where that is sure.
import { kindOf, magnitudeOf, requireComparable, show } from './values.ts'

const CLOCK = String.raw`\d\d:\d\d(?::\d\d(?:\.\d+)?)?`
const ISO_TIME = new RegExp(
  String.raw`^(?:\d{4}-\d\d(?:-\d\d)?|(?:(?:\d{4}-\d\d-\d\d[T ])?${CLOCK}|\d{8}T\d{6})( ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?))?)$`,
)
export const HOW_TO_ORDER = 'Use int(), double(), quantity(), duration(), timestamp() or satisfies()'

export function isIsoTime(text: string): boolean {
  return ISO_TIME.test(text)
}

/** Two times of one form have their digits in the same places, and the same zone. Only then is their order that of text. */
function formOf(text: string): string | undefined {
  const [found, zone] = ISO_TIME.exec(text) ?? []
  return found && `${found.replace(/\d/g, '0')} ${zone}`
}

/** Gives -1, 0 or 1. */
export function order(left: unknown, right: unknown): number {
  requireComparable(left, right)
  const isText = typeof left === 'string' && typeof right === 'string'
  if (isText && (formOf(left) === undefined || formOf(left) !== formOf(right)))
    throw new Error(`it would order ${show(left)} and ${show(right)} as text. ${HOW_TO_ORDER}`)
  const [one, other] = isText ? [left, right] : [magnitudeOf(left), magnitudeOf(right)]
  if (one === undefined || other === undefined) throw new Error(`${show(left)} is ${kindOf(left)}, which has no order`)
  return one < other ? -1 : Number(one > other)
}
