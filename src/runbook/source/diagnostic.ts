import type { SourcePosition } from '../../plan/plan.ts'

export interface Diagnostic {
  severity: 'error' | 'warning'
  place: SourcePosition
  rule: string
  /** What was expected and what was found. */
  reason: string
  /** A likely fix. */
  remedy: string
}

export function formatPosition({ file, line, column }: SourcePosition): string {
  return `${file}:${line}:${column}`
}

export function formatDiagnostic({ severity, place, rule, reason, remedy }: Diagnostic): string {
  return `${formatPosition(place)}: ${severity}: ${reason} [${rule}]\n  ${remedy}`
}
