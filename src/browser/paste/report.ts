import { recordOf, type ReportFormat } from '../../report/record.ts'
import { renderReport } from '../../report/report.ts'
import type { RunEvent } from '../../run/state/events.ts'
import type { RunState } from '../../run/state/state.ts'

/** A pasted run keeps no recording of its output. */
export function reportOf(state: RunState, events: RunEvent[], format: ReportFormat): string {
  return renderReport(
    recordOf(state, events, () => ({ output: '' })),
    format,
  )
}
