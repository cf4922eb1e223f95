// A time in the future has an age below zero, and so is "less than a day old" for as long as it stays there.
import type { ASTNode } from '@marcbachmann/cel-js'
import { textOf } from './syntax.ts'
import { Timestamp, timestampAt, UNITS } from './time.ts'

/** Two clocks that are kept in step differ by less than this. */
const CLOCK_DIFFERENCE = UNITS.m
/** The times that were made as `now - DURATION` is. They may be compared elsewhere, under a name from `cel.bind`. */
const cutoffs = new WeakSet<Timestamp>()
/** The TIME of each that was made as `TIME + DURATION` is. */
const starts = new WeakMap<Timestamp, unknown>()

function isNow(node: ASTNode | undefined): boolean {
  if (node?.op === 'call') return ['int', 'double'].includes(node.args[0]) && isNow(node.args[1][0])
  return node?.op === 'id' && node.args === 'now'
}

function isAhead(time: unknown, now: number): boolean {
  const latest = timestampAt(now).nanos + CLOCK_DIFFERENCE
  if (time instanceof Timestamp) return time.nanos > latest
  return (typeof time === 'bigint' || typeof time === 'number') && time > latest / UNITS.s
}

/** The time whose age is asked about, as in `now - TIME`, `TIME > now - DURATION` and `TIME + DURATION > now`. */
function agedIn(op: string, sides: ASTNode[], values: unknown[]): unknown {
  if (op === '-') return isNow(sides[0]) ? values[1] : undefined
  if (!/^[<>]/.test(op)) return undefined
  const [later, earlier] = op.startsWith('>') ? ([0, 1] as const) : ([1, 0] as const)
  const [time, limit, side] = [values[later], values[earlier], sides[earlier]]
  if ((limit instanceof Timestamp && cutoffs.has(limit)) || (side?.op === '-' && isNow(side.args[0]))) return time
  return isNow(side) && time instanceof Timestamp ? starts.get(time) : undefined
}

/** Passes on the result of an operation. @throws where it would take a time in the future for a recent one. */
export function withoutFutureAge(
  op: string,
  sides: ASTNode[],
  values: unknown[],
  result: unknown,
  now: number,
): unknown {
  if (result instanceof Timestamp && op === '-' && isNow(sides[0])) cutoffs.add(result)
  if (result instanceof Timestamp && op === '+')
    starts.set(
      result,
      values.find((each) => each instanceof Timestamp),
    )
  const time = agedIn(op, sides, values)
  if (!isAhead(time, now)) return result
  throw new Error(
    `${sides.map(textOf).join(` ${op} `)} asks for the age of ${String(time)}, which is in the future. Look at the clocks and the time's unit, or write TIME - now for a time to come`,
  )
}
