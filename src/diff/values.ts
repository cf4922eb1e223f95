import type { Template } from '../plan/plan.ts'
import { type Change, weaker } from './change.ts'
import { describe } from './fields.ts'
import { compareHelpers } from './helpers.ts'
import type { Versions } from './version.ts'

type Values = Record<string, Template> | undefined

/** Compares `env`, a preset or an include's attributes. Any value, or a file that it names, may be what a gate looks at. */
export function compareValues(old: Values, now: Values, where: string, versions: Versions): Change[] {
  const [was, is] = [new Map(Object.entries(old ?? {})), new Map(Object.entries(now ?? {}))]
  const changed = [...new Set([...was.keys(), ...is.keys()])].filter((name) => was.get(name) !== is.get(name))
  const text = [...was.values()].join('\n')
  return [
    ...changed.map((name) => weaker(describe(`${name} in ${where}`, was.get(name), is.get(name)))),
    ...compareHelpers(versions.old.helpersIn(text), versions.now.helpersIn(text), where),
  ]
}
