import type { Attempt } from '../../../src/run/state/state.ts'
import { settersIn } from '../../../src/secrets/setters.ts'
import type { LiveValues } from '../live/live-values.ts'

/** The secrets that a cell may have set before its runner died. A zx cell has reported each of its own as it set it. */
export function secretsOfUnfinished({ cell, values }: Attempt, { plan }: LiveValues): string[] {
  if (cell.lang !== 'sh') return []
  const definitions = [...values.functions, ...values.settings].flatMap(([key, thing]): [string, string][] =>
    thing && 'text' in thing && cell.host === undefined ? [[key.replace(/^alias /, ''), thing.text]] : [],
  )
  const { named, typed } = settersIn(cell, { plan, definitions: new Map(definitions) })
  return [...new Set([...named, ...typed])]
}
