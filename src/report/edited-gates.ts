import type { EditedGate } from '../run/state/state.ts'

export function describeEditedGate({ step, how }: EditedGate): string {
  return `Step "${step}" failed, and ${how === 'removed' ? 'was then taken out of the runbook' : 'settled only after it was edited'}.`
}
