// A time in the future has an age below zero, and so is "less than a day old" for as long as it stays there.
import type { ASTNode } from '@marcbachmann/cel-js'
import { textOf } from './syntax.ts'
import { Timestamp, timestampAt, UNITS } from './time.ts'

/** Two clocks that are kept in step differ by less than this. */
const CLOCK_DIFFERENCE = UNITS.m

function isNow(node: ASTNode | undefined): boolean {
  if (node?.op === 'call') return ['int', 'double'].includes(node.args[0]) && isNow(node.args[1][0])
  return node?.op === 'id' && node.args === 'now'
}

function isAhead(time: unknown, now: number): boolean {
  const latest = timestampAt(now).nanos + CLOCK_DIFFERENCE
  if (time instanceof Timestamp) return time.nanos > latest
  return (typeof time === 'bigint' || typeof time === 'number') && time > latest / UNITS.s
}

/** The side that is held against the past, as TIME is in `now - TIME` and in `TIME > now - duration("1d")`. */
function pastSideOf(op: string, sides: ASTNode[]): number {
  if (op === '-') return isNow(sides[0]) ? 1 : -1
  const isEarliest = (side: ASTNode | undefined): boolean => side?.op === '-' && isNow(side.args[0])
  return op.startsWith('>') && isEarliest(sides[1]) ? 0 : op.startsWith('<') && isEarliest(sides[0]) ? 1 : -1
}

/** @throws where this operation would take a time in the future for a recent one. */
export function refuseFutureAge(op: string, sides: ASTNode[], values: unknown[], now: number): void {
  const at = pastSideOf(op, sides)
  const side = sides[at]
  if (!side || !isAhead(values[at], now)) return
  throw new Error(
    `${textOf(side)} is ${String(values[at])}, which is in the future and has no age. Look at the clocks and the time's unit, or write TIME - now for a time to come`,
  )
}
