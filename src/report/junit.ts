import { capitalise } from '../plan/wording.ts'
import type { Standing } from '../run/state/state.ts'
import type { RunRecord, StepSummary } from './json.ts'
import { reportTitle } from './record.ts'

type Result = 'failure' | 'error' | 'skipped'

export interface TestCase {
  name: string
  seconds: number
  /** A pass has none. */
  result: Result | undefined
  why: string
  output: string
}

/** A step that has none of these counts as a pass. */
const RESULTS: Record<Standing, Result | undefined> = {
  passed: undefined,
  attested: undefined,
  overridden: undefined,
  ended: undefined,
  failed: 'failure',
  'rollback failed': 'failure',
  'left owing': 'failure',
  dropped: 'failure',
  unknown: 'error',
  'rollback unknown': 'error',
  skipped: 'skipped',
  collected: 'skipped',
  'skipped as doubtful': 'skipped',
  'not taken': 'skipped',
  abandoned: 'skipped',
  unresolved: 'failure',
  locked: 'skipped',
  reopened: 'skipped',
  waiting: 'skipped',
  running: 'skipped',
  'left unfinished': 'skipped',
  'rolling back': 'skipped',
  'rolled back': 'skipped',
  'partly rolled back': 'skipped',
}

/** A rollback does not make up for a failure. */
function resultOf({ status, standing }: StepSummary): Result | undefined {
  return RESULTS[status === 'failed' || status === 'unknown' ? status : standing]
}

/** XML 1.0 has no way at all to write most control characters, so they are dropped. */
function escape(text: string): string {
  return text
    .replace(/[^\P{Cc}\n\t]|[\p{Cs}\uFFFE\uFFFF]/gu, '')
    .replace(/[<>&"]/g, (sign) => `&#${sign.charCodeAt(0)};`)
}

function element(name: string, attributes: Record<string, string | number>, ...children: string[]): string {
  const written = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${escape(String(value)).replaceAll('\n', '&#10;')}"`,
  )
  return `<${name}${written.join('')}>${children.join('')}</${name}>`
}

export function junitReport(record: RunRecord): string {
  const { run, started, attempts, dropped, by } = record
  const droppedHere = new Set(record.steps.flatMap(({ key, status }) => (status === 'dropped' ? key : [])))
  // A run that was to take dropped items again has no step of its own for one that it never came to.
  const notRetried = dropped.filter(({ step }) => !droppedHere.has(step))
  const steps = [
    ...record.steps,
    ...notRetried.map(({ item, step: key, reason: message }): StepSummary => ({
      ...{ id: key, key, title: item, status: 'dropped', standing: 'dropped', message },
    })),
  ]
  const attemptsOf = Map.groupBy(attempts, ({ step }) => step)
  const cases = steps.map((step) => caseOfStep(step, attemptsOf.get(step.key)))
  const suite = { name: `run ${run}`, title: reportTitle(record), started, host: by.host }
  return junitDocument(suite, cases, secondsOf(attempts))
}

function secondsOf(some: { seconds?: number }[]): number {
  return some.reduce((sum, { seconds = 0 }) => sum + seconds, 0)
}

export function caseOfStep(step: StepSummary, attempts: RunRecord['attempts'] = []): TestCase {
  const { key, title, status, standing, message } = step
  const result = resultOf(step)
  const plain = standing === 'locked' ? 'Not reached.' : `The step is ${status}.`
  const why = standing === status ? (message ?? plain) : `${capitalise(standing)}. ${message ?? ''}`.trim()
  const note = result || status === 'passed' ? '' : `${status}: ${why}\n`
  const output = note + attempts.map((attempt) => attempt.firstAndLastTry ?? attempt.output).join('')
  return { name: `${key}: ${title}`, seconds: secondsOf(attempts), result, why, output }
}

export function junitDocument(
  { name, title, started, host }: { name: string; title: string; started: string; host: string },
  cases: TestCase[],
  seconds = secondsOf(cases),
): string {
  const count = (wanted: Result): number => cases.filter(({ result }) => result === wanted).length
  const elements = cases.map(({ name, seconds, result, why, output }) => {
    const attributes = { classname: title, name, time: seconds.toFixed(3) }
    const outcome = result ? element(result, { message: why }, result === 'skipped' ? '' : escape(why)) : ''
    return `\n${element('testcase', attributes, outcome, output && element('system-out', {}, escape(output)))}`
  })
  const totals = { tests: cases.length, failures: count('failure'), errors: count('error'), time: seconds.toFixed(3) }
  const timestamp = started.slice(0, 19)
  const attributes = { name: title, ...totals, skipped: count('skipped'), timestamp, hostname: host }
  const suite = element('testsuite', attributes, ...elements, '\n')
  const suites = element('testsuites', { name, ...totals }, '\n', suite, '\n')
  return `<?xml version="1.0" encoding="UTF-8"?>\n${suites}\n`
}
