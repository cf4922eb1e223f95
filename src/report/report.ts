import { htmlReport } from './html.ts'
import type { RunRecord } from './json.ts'
import { junitReport } from './junit.ts'
import { markdownReport } from './markdown.ts'
import type { ReportFormat } from './record.ts'

const FORMATS = {
  md: markdownReport,
  html: htmlReport,
  json: (record: RunRecord): string => `${JSON.stringify(record, undefined, 2)}\n`,
  junit: junitReport,
}

/** `isFull` unfolds the passes of a loop in Markdown, the one format that leaves any out. */
export function renderReport(record: RunRecord, format: ReportFormat, isFull = false): string {
  return FORMATS[format](record, isFull)
}
