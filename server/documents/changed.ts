// Reads the file of a run anew, for a reload.
import { offeredSections, withSectionsInSequence } from '../../src/plan/plain.ts'
import type { Input, Plan } from '../../src/plan/plan.ts'
import type { Created, Text } from '../../src/run/state/events.ts'
import { Refusal } from '../system/refusal.ts'
import { loadRunbook } from './load.ts'
import { versionOf } from './version.ts'

export interface Latest {
  plan: Plan
  text: Text
  /** This is a hash of the text with its includes. */
  version: string
  hasChanged: boolean
}

export function versionOfRun({ source, includes = [] }: Text): string {
  return versionOf(
    source.text,
    includes.map(({ text }) => text),
  )
}

/** @throws Refusal */
function withChoicesOf({ plan }: Created, input: Input): Input {
  if (input.optionsFrom === undefined) return input
  const known = plan.inputs.find(({ name, optionsFrom }) => name === input.name && optionsFrom === input.optionsFrom)
  if (known) return { ...input, options: known.options }
  throw new Refusal(`The options-from of ${input.name} is new, but runs only when a run starts. Start a new run.`)
}

/** @throws Refusal if the file cannot be read, or has mistakes. */
export function readLatest(created: Created): Latest {
  const { plan: written, source, includes } = loadRunbook(created.source.path)
  const plan = { ...written, inputs: written.inputs.map((input) => withChoicesOf(created, input)) }
  const text = { source, includes }
  const named = offeredSections(plan).filter(({ steps }) => steps?.some(({ id }) => created.only?.includes(id)))
  const version = versionOfRun(text)
  return {
    plan: named.length ? withSectionsInSequence(plan, named) : plan,
    text,
    version,
    hasChanged: version !== versionOfRun(created),
  }
}
