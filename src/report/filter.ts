// Picks runs out of the history, for `stepgate runs` and the history page alike.
import { ValueError } from '../plan/template.ts'
import type { RunSummary } from './json.ts'

export const STATUS_FILTERS = [
  'unfinished',
  'waiting',
  'running',
  'failed',
  'unknown',
  'passed',
  'overridden',
  'dropped',
  'unresolved',
  'aborted',
] as const

/** A run has to meet every part that is given. */
export interface RunFilter {
  search?: string
  runbook?: string
  status?: (typeof STATUS_FILTERS)[number]
  /** Each is `NAME=VALUE`, or a value of any input. */
  value?: string[]
  /** The run has to have started at `from` or later, and before `to`. Both are in milliseconds since 1970. */
  from?: number
  to?: number
}

/** A filter as a person gives it, with days in place of times. */
export interface FilterByDays extends Omit<RunFilter, 'from' | 'to'> {
  since?: string
  until?: string
}

/** Call this where the person is, since a server may be in another time zone. @throws ValueError for a bad day. */
export function inLocalTime({ since, until, ...filter }: FilterByDays): RunFilter {
  return {
    ...filter,
    from: since ? startOfDay(since).getTime() : undefined,
    to: until ? startOfDay(until, 1).getTime() : undefined,
  }
}

export function matcherOf(filter: RunFilter): (run: RunSummary) => boolean {
  const { search = '', runbook = '', status, value = [], from, to } = filter
  const words = search.split(/\s+/).filter(Boolean)
  return (run) =>
    (from === undefined || Date.parse(run.started) >= from) &&
    (to === undefined || Date.parse(run.started) < to) &&
    (!status || hasStatus(run, status)) &&
    (!runbook || contains([run.title, run.file], runbook)) &&
    value.every((wanted) => hasValue(run, wanted)) &&
    words.every((word) => contains(searchedIn(run), word))
}

function searchedIn({
  run,
  title,
  file,
  by,
  takenBy = by,
  inputs,
  preset = '',
  outcome = '',
  notes = [],
  reasons = [],
}: RunSummary): string[] {
  const given = Object.entries(inputs).map(([name, value]) => `${name}=${value ?? ''}`)
  return [
    run,
    title,
    file,
    by.user,
    takenBy.user,
    preset,
    outcome,
    ...given,
    ...notes.map(({ text }) => text),
    ...reasons,
  ]
}

function contains(texts: string[], wanted: string): boolean {
  return texts.join('\0').toLowerCase().includes(wanted.toLowerCase())
}

export function isOver({ status }: RunSummary): boolean {
  return status === 'passed' || status === 'unresolved' || status === 'aborted'
}

function hasStatus(run: RunSummary, wanted: RunFilter['status']): boolean {
  if (wanted === 'unfinished') return !isOver(run)
  return wanted === 'overridden' || wanted === 'dropped'
    ? run.steps.some((step) => step.status === wanted)
    : run.status === wanted
}

/** A list has a value if one of its items is that value. */
function hasValue({ inputs }: RunSummary, wanted: string): boolean {
  return Object.entries(inputs).some(
    ([name, value]) =>
      value !== null && [value, ...value.split('\n')].some((item) => wanted === item || wanted === `${name}=${item}`),
  )
}

function startOfDay(text: string, daysLater = 0): Date {
  const daysAgo = /^(\d{1,5})d$/.exec(text)?.[1]
  const day = daysAgo ? new Date() : new Date(`${text}T00:00`)
  if (!daysAgo && (!/^\d{4}-\d\d-\d\d$/.test(text) || day.getDate() !== Number(text.slice(-2))))
    throw new ValueError(`Expected a day such as 2027-01-04, or a number of days ago such as 7d, but found "${text}".`)
  return new Date(day.getFullYear(), day.getMonth(), day.getDate() - Number(daysAgo ?? 0) + daysLater)
}
