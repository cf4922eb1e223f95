import type { Place } from '../../plan/plan.ts'

export interface Diagnostic {
  severity: 'error' | 'warning'
  place: Place
  rule: string
  /** What was expected and what was found. */
  reason: string
  /** A likely fix. */
  remedy: string
}

export function formatPlace({ file, line, column }: Place): string {
  return `${file}:${line}:${column}`
}

export function formatDiagnostic({ severity, place, rule, reason, remedy }: Diagnostic): string {
  return `${formatPlace(place)}: ${severity}: ${reason} [${rule}]\n  ${remedy}`
}
