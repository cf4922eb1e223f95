import remarkGfm from 'remark-gfm'
import remarkStringify from 'remark-stringify'
import { unified } from 'unified'
import { detailsOf, overviewOf } from './document.ts'
import { htmlReport } from './html.ts'
import type { RunRecord } from './json.ts'
import { junitReport } from './junit.ts'
import type { ReportFormat } from './record.ts'

function markdownReport(record: RunRecord): string {
  const writer = unified().use(remarkGfm, { tablePipeAlign: false }).use(remarkStringify)
  return writer.stringify({ type: 'root', children: [...overviewOf(record), ...detailsOf(record)] })
}

const FORMATS = {
  md: markdownReport,
  html: htmlReport,
  json: (record: RunRecord): string => `${JSON.stringify(record, undefined, 2)}\n`,
  junit: junitReport,
}

export function renderReport(record: RunRecord, format: ReportFormat): string {
  return FORMATS[format](record)
}
