import type { RunState } from '../run/state/state.ts'
import type { RunSummary } from './json.ts'

type PresetSummary = Pick<RunSummary, 'preset' | 'presetChanges'>

export function summarisePreset({ created: { preset }, inputs }: RunState): PresetSummary {
  const changes = Object.entries(preset?.values ?? {}).flatMap(([name, value]) =>
    inputs.get(name) === value ? [] : name,
  )
  return { preset: preset?.name, presetChanges: changes.length ? changes : undefined }
}

/** The name alone would mislead where a flag has put another cluster in the preset's place. */
export function describePreset({ preset, presetChanges }: PresetSummary): string | undefined {
  return presetChanges ? `${preset}, with ${presetChanges.join(', ')} changed` : preset
}

export function presetOf(state: RunState): string | undefined {
  return describePreset(summarisePreset(state))
}

/** Puts the preset in front of a title. */
export function withPreset(preset: string | undefined, title: string): string {
  return preset === undefined ? title : `[${preset}] ${title}`
}
