// The `env` and `presets` of a runbook's front matter.
import type { Plan, Preset } from './plan.ts'
import { suggest } from './suggest.ts'
import { fillIfKnown, type Lookup, namesIn, ValueError } from './template.ts'

type HasEnv = Pick<Plan, 'env'>

/** A variable whose template names something that is not set is left out. */
export function environmentOf({ env = {} }: HasEnv, lookup: Lookup): Record<string, string> {
  const filled = Object.entries(env).map(([name, template]) => [name, fillIfKnown(template, lookup)])
  return Object.fromEntries(filled.filter(([, value]) => value !== undefined))
}

export function namesInEnvironment({ env = {} }: HasEnv): string[] {
  return Object.values(env).flatMap(namesIn)
}

/** A cell must not run without a variable such as KUBECONFIG, since its program would fall back on another target. */
export function lackOfEnvironment({ env = {} }: HasEnv, lookup: Lookup): string | undefined {
  for (const [name, template] of Object.entries(env)) {
    const unset = namesIn(template).find((source) => lookup(source) === undefined)
    if (unset) return `${name} in "env" needs ${unset}, which is neither an input nor set in the environment.`
  }
  return undefined
}

/** @throws ValueError */
export function presetNamed({ presets = {} }: Plan, name: string): Preset {
  const values = Object.hasOwn(presets, name) ? presets[name] : undefined
  if (values) return { name, values }
  const names = Object.keys(presets)
  throw new ValueError(`This runbook has no preset "${name}". ${names.length ? suggest(name, names) : 'It has none.'}`)
}
