// A run keeps its inputs when a reload changes the preset or the default that they came from. This finds those inputs.
import type { Input, Plan } from '../../plan/plan.ts'
import type { RunEvent } from '../state/events.ts'

export interface KeptValue {
  name: string
  kept: string
  offered: string
  /** The preset that has the new value. Without one, that is the input's default. */
  preset?: string
}

export const ONLY_IN_A_NEW_RUN = 'It is part of the lock’s name, so only a new run can take the new value.'

/** The value that the text gives this input, in a run with this preset. */
export function writtenValue(plan: Plan, preset: string | undefined, input: Input): string | undefined {
  return presetValue(plan, preset, input.name) ?? input.default
}

function presetValue({ presets }: Plan, preset: string | undefined, name: string): string | undefined {
  const values = preset === undefined ? undefined : presets?.[preset]
  return values && Object.hasOwn(values, name) ? values[name] : undefined
}

/** `journal` is as it was before the reload, and `inputs` are as they will be after it. */
export function keptValues(journal: RunEvent[], plan: Plan, inputs: ReadonlyMap<string, string | null>): KeptValue[] {
  const preset = journal[0]?.type === 'created' ? journal[0].preset?.name : undefined
  const plans = journal.flatMap((event) => (event.type === 'created' || event.type === 'reloaded' ? event.plan : []))
  return plan.inputs.flatMap((input) => {
    const { name, secret } = input
    const [kept, offered] = [inputs.get(name), writtenValue(plan, preset, input)]
    if (secret || typeof kept !== 'string' || offered === undefined || offered === kept) return []
    const earlier = plans.map((each) => {
      const old = each.inputs.find((other) => other.name === name)
      return old && (writtenValue(each, preset, old) ?? (old.optional ? '' : undefined))
    })
    if (earlier.at(-1) === offered || !earlier.includes(kept)) return []
    return { name, kept, offered, preset: presetValue(plan, preset, name) === undefined ? undefined : preset }
  })
}

export function describeKeptValue({ name, kept, offered, preset }: KeptValue): string {
  const source = preset === undefined ? `The default of ${name}` : `In the preset ${preset}, ${name}`
  return `${source} is now ${JSON.stringify(offered)}, but this run keeps ${JSON.stringify(kept)}.`
}
