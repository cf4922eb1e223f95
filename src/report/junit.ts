import type { RunRecord, StepSummary } from './json.ts'
import { reportTitle } from './record.ts'

const RESULTS: Partial<Record<StepSummary['status'], 'failure' | 'error' | 'skipped'>> = {
  failed: 'failure',
  unknown: 'error',
  skipped: 'skipped',
  locked: 'skipped',
  waiting: 'skipped',
  running: 'skipped',
}

/** XML 1.0 has no way at all to write most control characters, so they go. */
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
  const { run, started, steps, attempts, by } = record
  const title = reportTitle(record)
  const attemptsOf = Map.groupBy(attempts, ({ step }) => step)
  const time = (some = attempts): string => some.reduce((sum, { seconds = 0 }) => sum + seconds, 0).toFixed(3)
  const count = (result: string): number => steps.filter(({ status }) => RESULTS[status] === result).length
  const cases = steps.map(({ key, title: name, status, message }) => {
    const own = attemptsOf.get(key) ?? []
    const result = RESULTS[status]
    const why = message ?? (status === 'locked' ? 'Not reached.' : `The step is ${status}.`)
    const output = [
      ...(result || status === 'passed' ? [] : [`${status}: ${why}\n`]),
      ...own.map((attempt) => attempt.output),
    ].join('')
    return `\n${element(
      'testcase',
      { classname: title, name: `${key}: ${name}`, time: time(own) },
      result ? element(result, { message: why }, result === 'skipped' ? '' : escape(why)) : '',
      output && element('system-out', {}, escape(output)),
    )}`
  })
  const totals = { tests: steps.length, failures: count('failure'), errors: count('error'), time: time() }
  const suite = {
    name: title,
    ...totals,
    skipped: count('skipped'),
    timestamp: started.slice(0, 19),
    hostname: by.host,
  }
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', { name: `run ${run}`, ...totals }, '\n', element('testsuite', suite, ...cases, '\n'), '\n')}\n`
}
