// Where a run's time went: to the cells of each step, and to the pauses in which no cell ran.
import { formatDuration } from '../plan/cell-options.ts'
import type { AttemptRecord, RunRecord } from './json.ts'
import { idOf } from './record.ts'

/** Its ends are shares of the whole run, from 0 to 1. */
export interface Span {
  from: number
  to: number
  outcome: AttemptRecord['outcome'] | 'pause'
}

export interface TimelineRow {
  name: string
  /** Cells that ran at the same time count once. */
  time: string
  share: string
  spans: Span[]
}

export const TIMELINE_COLUMNS = ['Step', 'Time', 'Share', 'When']

export function timelineOf({ attempts, steps, acts, started, updated }: RunRecord): TimelineRow[] {
  const begin = Date.parse(started)
  const length = Math.max(1, Date.parse(updated) - begin)
  const spanOf = ({ started: at, seconds = 0, outcome }: AttemptRecord): Span => {
    // After a change of the clock, a cell may seem to have started outside the run.
    const from = Math.min(1, Math.max(0, (Date.parse(at) - begin) / length))
    return { from, to: Math.min(1, from + (seconds * 1000) / length), outcome }
  }
  const rowOf = (name: string, spans: Span[]): TimelineRow => {
    const share = 1 - gapsIn(spans).reduce((sum, { from, to }) => sum + to - from, 0)
    return { name, time: formatDuration(share * length), share: `${Math.abs(Math.round(share * 100))}%`, spans }
  }
  const titles = new Map([
    ...acts.map(({ step, title }) => [step, title] as const),
    ...steps.map(({ key, title }) => [key, title] as const),
  ])
  const isBeside = ({ purpose }: AttemptRecord): boolean => ['rollback', 'symptom', 'guard'].includes(purpose)
  const nameOf = (attempt: AttemptRecord): string => attempt.section ?? titles.get(attempt.step) ?? attempt.step
  const byStep = Map.groupBy(
    attempts,
    (each) => `${each.section ?? idOf(each.step)}\n${isBeside(each) && each.purpose}`,
  )
  const rows = [...byStep.values()].map((own) => {
    const [name, ...others] = new Set(own.map(nameOf))
    const purpose = own.find(isBeside)?.purpose
    return rowOf(
      `${name}${others.length ? `, and ${others.length} more` : ''}${purpose ? ` (${purpose})` : ''}`,
      own.map(spanOf),
    )
  })
  return rows.length ? [...rows, rowOf('No cell running', gapsIn(attempts.map(spanOf)))] : []
}

function gapsIn(spans: Span[]): Span[] {
  const gaps: Span[] = []
  let reached = 0
  for (const { from, to } of [...spans.toSorted((a, b) => a.from - b.from), { from: 1, to: 1 }]) {
    if (from > reached) gaps.push({ from: reached, to: from, outcome: 'pause' })
    reached = Math.max(reached, to)
  }
  return gaps
}

const BAR_CHARACTERS = 24

/** A character is filled if a span covers its middle. A failure, or a step too short for that, still gets one. */
export function textBarOf(spans: Span[]): string {
  const bar = Array.from({ length: BAR_CHARACTERS }, (_, index): string => {
    const middle = (index + 0.5) / BAR_CHARACTERS
    return spans.some(({ from, to }) => from <= middle && middle < to) ? '█' : '░'
  })
  for (const { to, outcome } of spans) {
    const index = Math.min(BAR_CHARACTERS - 1, Math.floor(to * BAR_CHARACTERS))
    if (outcome === 'failed') bar[index] = '✘'
    else if (outcome !== 'pause' && !bar.some((sign) => sign !== '░')) bar[index] = '█'
  }
  return bar.join('')
}
