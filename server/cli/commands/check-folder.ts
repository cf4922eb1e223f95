// `stepgate check DIR`: one row for each runbook of a folder.
import fs from 'node:fs'
import os from 'node:os'
import { plural } from '../../../src/expect/output/text.ts'
import { parseDuration } from '../../../src/plan/cell-options.ts'
import { emptyPlan, type Plan } from '../../../src/plan/plan.ts'
import { junitDocument, type TestCase } from '../../../src/report/junit.ts'
import { describeTime } from '../../../src/report/markup.ts'
import { printable } from '../../../src/report/printable.ts'
import { lastPassFinder } from '../../check/last-pass.ts'
import { type Row, rowOf } from '../../check/row.ts'
import { type FoundRunbook, runbooksIn } from '../../documents/runbooks.ts'
import { inParallel } from '../../system/parallel.ts'
import { Refusal, refusingBadValues } from '../../system/refusal.ts'
import { givenInputs } from '../session/flags.ts'
import { prepareJunit } from '../session/session.ts'
import { EXIT } from '../terminal/exit.ts'
import { indent, Screen } from '../terminal/screen.ts'
import type { CheckFlags } from './check.ts'

const DEFAULT_TIMEOUT = '1m'
const STATUSES = ['passed', 'failed', 'unproven', 'included'] as const
const LOOKS = { passed: 'passed', failed: 'failed', unproven: 'unknown', included: 'locked' } as const
const RESULTS = { passed: undefined, failed: 'failure', unproven: 'skipped', included: 'skipped' } as const

export async function checkFolder(folder: string, flags: CheckFlags): Promise<number> {
  if (flags.junit !== undefined) prepareJunit(flags.junit)
  if (flags.step !== undefined || flags.like !== undefined)
    throw new Refusal('--step and --like go with one runbook, and not with a folder.')
  const limitMs = refusingBadValues(() => parseDuration('timeout', flags.timeout ?? DEFAULT_TIMEOUT))
  const { runbooks, prose } = runbooksIn(folder)
  if (!runbooks.length) throw new Refusal(`Found no runbook in ${folder}, so nothing was checked.`)
  const inputs = inputsForAll(runbooks, flags)

  const started = new Date().toISOString()
  const interruption = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interruption.abort())
  const alone = { limitMs, signal: interruption.signal }
  const options = { inputs, preset: flags.preset, cwd: flags.cwd, alone, lastPassOf: lastPassFinder() }
  const screen = new Screen(flags.json ?? false)
  const queue = runbooks.map((found) => ({ found, row: Promise.withResolvers<Row>() }))
  // An interruption does not end the queue, since each runbook that is left still gets its row.
  void inParallel(queue, new AbortController().signal, ({ found, row }) =>
    rowOf(found, options).then(row.resolve, row.reject),
  )
  const rows: Row[] = []
  for (const { row } of queue) rows.push(printRow(screen, await row.promise))

  const count = (status: Row['status']): number => rows.filter((row) => row.status === status).length
  const status = count('failed') ? 'failed' : count('unproven') || !count('passed') ? 'unproven' : 'passed'
  if (prose.length) screen.line(screen.style('dim', printable(`\nThese pages have no step: ${prose.join(', ')}.`)))
  const counts = STATUSES.filter((each) => each === 'passed' || count(each)).map((each) => `${count(each)} ${each}`)
  const preset = flags.preset === undefined ? '' : `, with the preset ${printable(flags.preset)}`
  screen.line(`\n${plural(rows.length, 'runbook')}${preset}: ${counts.join(', ')}. No action was run.`)
  if (flags.json)
    process.stdout.write(`${JSON.stringify({ status, preset: flags.preset, runbooks: rows, prose }, undefined, 2)}\n`)
  if (flags.junit !== undefined) {
    const suite = { name: `check ${folder}`, title: folder, started, host: os.hostname() }
    fs.writeFileSync(flags.junit, junitDocument(suite, rows.map(caseOf)))
  }
  if (interruption.signal.aborted) return EXIT.interrupted
  if (status === 'unproven') return count('passed') ? EXIT.waiting : EXIT.refused
  return status === 'passed' ? EXIT.done : EXIT.failed
}

/** A misspelt name must not leave a runbook with its default target. @throws Refusal */
function inputsForAll(runbooks: FoundRunbook[], flags: CheckFlags): Record<string, string> {
  const declared = runbooks.flatMap(({ runbook }) => runbook?.plan.inputs ?? [])
  const all: Plan = { ...emptyPlan(), inputs: declared }
  const inputs = givenInputs(flags, all)
  const unknown = Object.keys(inputs).filter((name) => !declared.some((input) => input.name === name))
  // A runbook that cannot be parsed may be the one that has the input, and the check fails on that runbook anyway.
  if (unknown.length && runbooks.every(({ mistakes }) => !mistakes.length))
    throw new Refusal(`No runbook in the folder has an input named ${unknown.join(' or ')}.`)
  return inputs
}

function describeHistory({ status, includedBy = [], lastPass }: Row): string {
  if (status === 'included') return `a part of ${includedBy.join(' and ')}`
  if (!lastPass) return 'no real pass on record'
  const { at, standing, preset, changed } = lastPass
  return [
    `last ${standing} ${describeTime(at)}`,
    preset && `with the preset ${preset}`,
    changed && 'and has changed since',
  ]
    .filter(Boolean)
    .join(', ')
}

function printRow(screen: Screen, row: Row): Row {
  const { file, status, problems, notes } = row
  const history = screen.style('dim', printable(describeHistory(row)))
  screen.line(`${screen.badge(LOOKS[status], 8, status)}  ${printable(file)}  ${history}`)
  for (const problem of problems) screen.line(indent(printable(problem), '    '))
  for (const note of notes) screen.line(screen.style('dim', indent(printable(note), '    ')))
  return row
}

function caseOf(row: Row): TestCase {
  const { file, status, problems, notes, seconds } = row
  const history = describeHistory(row)
  return {
    name: file,
    seconds,
    result: RESULTS[status],
    why: problems.join('\n') || history,
    output: [history, ...notes].join('\n'),
  }
}
