// The report as a syntax tree. Users' text and output are only ever text nodes, so each serialiser escapes them.
import type { Code, Heading, Paragraph, RootContent, Table, TableCell, Text } from 'mdast'
import type { ShownLine } from '../expect/output/verdict.ts'
import { describeValues } from '../run/actions/acts.ts'
import { describeDebt } from '../run/actions/debts.ts'
import type { Actor } from '../run/state/events.ts'
import { describeLock } from '../run/progress/lock.ts'
import { UNDOING_WORDS } from '../run/progress/undoing.ts'
import type { AttemptRecord, RunRecord } from './json.ts'
import { printable } from './printable.ts'
import { reportTitle } from './record.ts'
import { describeRehearsal } from './summary.ts'

const VIA: Record<Actor['via'], string> = {
  page: 'in the browser',
  terminal: 'in the terminal',
  flag: 'by a flag, not in person',
  paste: 'by copy and paste',
}

const text = (value: string): Text => ({ type: 'text', value: printable(value) })
const paragraph = (value: string): Paragraph => ({ type: 'paragraph', children: [text(value)] })
const heading = (depth: Heading['depth'], title: string): Heading => ({
  type: 'heading',
  depth,
  children: [text(title)],
})
const strong = (value: string): Paragraph => ({
  type: 'paragraph',
  children: [{ type: 'strong', children: [text(value)] }],
})
const code = (lang: string, value: string): Code => ({ type: 'code', lang, value: printable(value).trimEnd() })
const who = ({ user, host, via }: Actor): string => `${user} on ${host}, ${VIA[via]}`
const when = (time: string): string => `${time.slice(0, 19).replace('T', ' ')} UTC`

function table(head: string[], rows: string[][]): Table {
  const cell = (value: string): TableCell => ({ type: 'tableCell', children: [text(value.replaceAll('\n', ' ⏎ '))] })
  return { type: 'table', children: [head, ...rows].map((row) => ({ type: 'tableRow', children: row.map(cell) })) }
}

function section(title: string, head: string[], rows: string[][]): RootContent[] {
  return rows.length ? [heading(2, title), table(head, rows)] : []
}

export function overviewOf(record: RunRecord): RootContent[] {
  const { git, lock, sha256 } = record
  const isBeingUndone = record.status === 'aborted' || record.attempts.some(({ purpose }) => purpose === 'rollback')
  const facts = [
    ['Status', record.status],
    ['Started', `${when(record.started)} by ${who(record.by)}`],
    ['Last event', when(record.updated)],
    ['Runbook', record.file],
    sha256 && ['SHA-256 of its text', sha256],
    git && ['Git commit', `${git.commit}${git.isModified ? ' (the file differed from it)' : ''}`],
    record.cwd && ['First working folder', record.cwd],
    lock !== undefined && ['Lock', describeLock({ lock, sharedLock: record.sharedLock })],
    record.lockProblem !== undefined && ['Lock problem', record.lockProblem],
  ].filter((row) => Array.isArray(row))
  const inputs = Object.entries(record.inputs).map(([name, value]) => [name, value ?? '(a secret, not recorded)'])
  const steps = record.steps.map(({ title, irreversible, key, status, message = '' }) => {
    return [irreversible ? `${title} (irreversible)` : title, key, status, message]
  })
  const acts = record.acts.map((act) => [
    act.title,
    act.step,
    describeValues(act.values ?? {}),
    UNDOING_WORDS[act.undo],
  ])
  return [
    heading(1, reportTitle(record)),
    ...(record.rehearsal ? [paragraph(describeRehearsal(record.rehearsal))] : []),
    ...record.owes.map((debt) => strong(describeDebt(debt))),
    table(['Run', record.run], facts),
    ...section('Inputs', ['Name', 'Value'], inputs),
    ...section('Steps', ['Step', 'Id', 'Status', 'Note'], steps),
    ...section('What was undone, and what was not', ['Step', 'Id', 'With', 'Undone'], isBeingUndone ? acts : []),
  ]
}

export function detailsOf({ decisions, attempts }: RunRecord): RootContent[] {
  const rows = decisions.map(({ at, step = '', by, what, reason = '' }) => [when(at), step, who(by), what, reason])
  return [
    ...section('Decisions', ['When', 'Step', 'Who', 'What', 'Reason'], rows),
    ...(attempts.length ? [heading(2, 'Attempts')] : []),
    ...attempts.flatMap(attemptSection),
  ]
}

function attemptSection(attempt: AttemptRecord): RootContent[] {
  const { seconds, exit, tries = 1, message, output, values, commands, notes = [] } = attempt
  const facts = [
    `Started ${when(attempt.started)}${attempt.host ? ` on ${attempt.host}` : ''}`,
    seconds !== undefined && `took ${seconds.toFixed(1)} s`,
    tries > 1 && `${tries} tries`,
    exit !== undefined && `exit code ${exit}`,
  ]
  const listed = (lines: ShownLine[]): string[] =>
    lines.map((line) => `${line.mark === 'mismatch' ? '✘' : ' '} ${line.text}`)
  return [
    heading(3, `${attempt.attempt}. ${attempt.step}: ${attempt.purpose}, ${attempt.outcome}`),
    paragraph(`${facts.filter(Boolean).join(', ')}.`),
    code(attempt.lang === 'zx' ? 'js' : 'sh', attempt.code),
    ...(Object.keys(values).length ? [paragraph(`With ${describeValues(values)}.`)] : []),
    ...(commands ? [paragraph('It ran:'), code('sh', commands.join('\n'))] : []),
    ...(output.trim() ? [paragraph('Output:'), code('text', output)] : [paragraph('No output was recorded.')]),
    ...attempt.verdicts.flatMap(({ ok, mode, expected, seen }) => [
      paragraph(`The expectation (${mode}) ${ok ? 'held' : 'did not hold'}:`),
      code('text', (ok ? listed(expected) : ['Expected:', ...listed(expected), 'Seen:', ...listed(seen)]).join('\n')),
    ]),
    ...(message === undefined ? notes : [message, ...notes]).map(paragraph),
  ]
}
