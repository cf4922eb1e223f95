// A shell reports only the variables that differ. One that a cell sets to the value which the operator's shell happens
// to have would then be lost to a later runner, whose shell has another.
import { namesAlwaysAssigned } from '../../../src/plan/assignments.ts'
import { soundsSecret } from '../../../src/plan/names.ts'
import type { Cell, Shell } from '../../../src/plan/plan.ts'
import type { OpenChanges, Snapshot } from '../../../src/run/state/values.ts'
import type { LiveValues } from '../live/live-values.ts'
import { sourcedFileReader } from './surroundings.ts'

const ASSIGNMENTS = [
  /(?:^|[;&|{]|\b(?:then|do|else)\s)\s*((?:\w+=(?:"[^"]*"|'[^']*'|\$\([^)]*\)|[^\s;&|])*[ \t]*)+)(?=$|[;&|#])/gm,
  /\bexport\s+([^;&|\n]*)/g,
  /\bprocess\.env\.(\w+\s*=)(?!=)/g,
]
const SOURCED = /(?:^|[;&|])\s*(?:source|\.)\s+["']?([^\s;&|"']+)/gm

const foundIn = (code: string, pattern: RegExp): string[] => [...code.matchAll(pattern)].map(([, found = '']) => found)

/** A cell's changes, with the inherited variables that it has assigned or unset without changing them. */
export function withUnchanged(
  changes: OpenChanges,
  cell: Cell,
  snapshot: Snapshot,
  live: LiveValues,
  remembered: Shell = {},
): OpenChanges {
  if (cell.host !== undefined) return changes
  const lookup = live.lookupIn(snapshot.variables)
  const read = sourcedFileReader(cell, snapshot, lookup, changes)
  const texts = [cell.code, ...foundIn(cell.code, SOURCED).flatMap((word) => read(word) ?? [])]
  const assigned = texts.flatMap((text) =>
    ASSIGNMENTS.flatMap((pattern) => foundIn(text, pattern)).flatMap((words) => foundIn(words, /(?:^|\s)(\w+)\s*=/g)),
  )
  // A remembered variable has to follow an accepted shell, unless the cell has certainly set it.
  const certain = texts.flatMap((code) => namesAlwaysAssigned({ ...cell, code }))
  const unset = foundIn(cell.code, /^unset +([\w ]+)$/gm).flatMap((names) => names.split(/ +/))
  const variables = new Map(changes.variables)
  for (const name of [...assigned, ...unset]) {
    const [value, before] = [lookup(name), snapshot.variables.get(name)]
    if (variables.has(name) || (before && !('isInherited' in before && before.isInherited)) || soundsSecret(name))
      continue
    if (value === undefined) {
      if (unset.includes(name) && Object.hasOwn(remembered, name)) variables.set(name, null)
    } else if ((!Object.hasOwn(remembered, name) || certain.includes(name)) && !live.isSecret(value, name))
      variables.set(name, { value, exported: true })
  }
  return { ...changes, variables }
}
