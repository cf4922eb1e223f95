import type { RootContent } from 'mdast'
import remarkGfm from 'remark-gfm'
import remarkStringify from 'remark-stringify'
import { unified } from 'unified'
import { formatDuration } from '../plan/cell-options.ts'
import { attemptSections, detailsOf } from './document.ts'
import type { AttemptRecord, RunRecord } from './json.ts'
import { describeTime, paragraph, section, SECTIONS, table } from './markup.ts'
import { openingOf } from './opening.ts'
import { describePasses, passOf } from './passes.ts'
import { textBarOf, TIMELINE_COLUMNS, timelineOf } from './timeline.ts'

export function markdownReport(record: RunRecord, isFull: boolean): string {
  const timeline = timelineOf(record).map(({ name, time, share, spans }) => [name, time, share, textBarOf(spans)])
  const children = [
    ...openingOf(record),
    ...section(SECTIONS.timeline, TIMELINE_COLUMNS, timeline),
    ...detailsOf(record, isFull ? undefined : fold),
  ]
  return unified().use(remarkGfm, { tablePipeAlign: false }).use(remarkStringify).stringify({ type: 'root', children })
}

/** Each pass gets a row, and each cell is shown once, so that the report still says what was run. */
function fold(attempts: AttemptRecord[]): RootContent[] {
  const rows = [...Map.groupBy(attempts, ({ step }) => passOf(step)).values()].map((own) => [
    describePasses(own.map(({ step }) => step)),
    describeTime(own[0]?.started ?? ''),
    String(own.length),
    formatDuration(own.reduce((sum, { seconds = 0 }) => sum + seconds * 1000, 0)),
  ])
  const firsts = [...Map.groupBy(attempts, ({ code }) => code).values()].flatMap((same) => same.slice(0, 1))
  return [
    table(['Item', 'Started', 'Cells that passed', 'Time in them'], rows),
    paragraph(
      'Each cell is shown once below. The HTML and JSON reports have every attempt, and so does report --full.',
    ),
    ...attemptSections(firsts),
  ]
}
