import type { RunStanding, Standing, StepStatus } from '../run/state/state.ts'

const LOOKS: Record<Exclude<Standing | RunStanding, StepStatus>, StepStatus> = {
  'rolling back': 'running',
  'rolled back': 'skipped',
  'partly rolled back': 'overridden',
  'rollback failed': 'failed',
  'rollback unknown': 'unknown',
  'left owing': 'overridden',
  'left unfinished': 'overridden',
  reopened: 'locked',
  'skipped as doubtful': 'skipped',
  'not taken': 'skipped',
  abandoned: 'overridden',
  'passed with caveats': 'overridden',
  aborted: 'failed',
  unresolved: 'overridden',
}

/** The status whose shape and colour a standing has, on the page and in the terminal. */
export function lookOf(standing: Standing | RunStanding): StepStatus {
  return (LOOKS as Partial<Record<string, StepStatus>>)[standing] ?? (standing as StepStatus)
}
