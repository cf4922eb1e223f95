// What follows a report's summary and timeline: the whole record, as a syntax tree.
import type { RootContent } from 'mdast'
import type { ShownLine } from '../expect/output/verdict.ts'
import { describeValues } from '../run/actions/acts.ts'
import { namesOf } from '../run/progress/approvals.ts'
import { describeLock } from '../run/progress/lock.ts'
import { UNDOING_WORDS } from '../run/progress/undoing.ts'
import { differenceOf } from './difference.ts'
import type { AttemptRecord, RunRecord } from './json.ts'
import { code, describeActor, describeTime, heading, paragraph, section, SECTIONS, titleOfAttempt } from './markup.ts'
import { describePasses, foldedIn } from './passes.ts'
import { idOf, isBeingUndone } from './record.ts'

/** Gives what stands in place of the attempts of the passes that went well. */
export type Fold = (attempts: AttemptRecord[]) => RootContent[]

/** Without `fold`, every pass of every loop is given in full. */
export function detailsOf(record: RunRecord, fold?: Fold): RootContent[] {
  const { attempts, decisions } = record
  const isFolded = fold ? foldedIn(record) : (): boolean => false
  const inputs = Object.entries(record.inputs).map(([name, value]) => [name, value ?? '(a secret, not recorded)'])
  const acts = record.acts.map((act) => [
    act.title,
    act.step,
    describeValues(act.values ?? {}),
    UNDOING_WORDS[act.undo],
  ])
  const decided = decisions.map(({ at, step = '', by, what, reason = '' }) => {
    return [describeTime(at), step, describeActor(by), what, reason]
  })
  const noted = (record.notes ?? []).map(({ at, by, text }) => [describeTime(at), describeActor(by), text])
  const folded = attempts.filter(({ step }) => isFolded(step))
  return [
    ...section('The runbook', ['File', record.file], factsOf(record)),
    ...section(SECTIONS.inputs, ['Name', 'Value'], inputs),
    ...section(SECTIONS.steps, ['Step', 'Id', 'Status', 'Note'], stepRowsOf(record, isFolded)),
    ...section(SECTIONS.undone, ['Step', 'Id', 'With', 'Undone'], isBeingUndone(record) ? acts : []),
    ...section(SECTIONS.decisions, ['When', 'Step', 'Who', 'What', 'Reason'], decided),
    ...section(SECTIONS.notes, ['When', 'Who', 'Note'], noted),
    ...approvalsOf(record),
    ...changesOf(record),
    ...(attempts.length ? [heading(2, SECTIONS.attempts)] : []),
    ...attempts.filter(({ step }) => !isFolded(step)).flatMap(attemptSection),
    ...(fold && folded.length ? [heading(2, 'Passes that went well'), ...fold(folded)] : []),
  ]
}

function approvalsOf({ approvals = [] }: RunRecord): RootContent[] {
  const blocks = [...Map.groupBy(approvals, ({ request }) => request)].flatMap(([request, signatures]) => [
    paragraph(`The request at step ${signatures[0]?.step}:`),
    code('text', request),
    ...signatures.flatMap((signed) => [
      paragraph(`Signed by ${namesOf([signed])} with the key ${signed.key}, and handed in ${describeTime(signed.at)}:`),
      code('text', signed.signature),
    ]),
  ])
  return blocks.length ? [heading(2, SECTIONS.approvals), ...blocks] : []
}

function changesOf({ texts = [] }: RunRecord): RootContent[] {
  const changes = texts.flatMap((text, index) => {
    const earlier = texts[index - 1]
    const who = `${describeTime(text.at)}: ${describeActor(text.by)}, replaced the text with the SHA-256 ${earlier?.sha256}.`
    return earlier ? [paragraph(who), code('diff', differenceOf(earlier, text))] : []
  })
  return changes.length ? [heading(2, SECTIONS.changes), ...changes] : []
}

function factsOf({ sha256, git, cwd, lock, sharedLock, updated, notifyProblem }: RunRecord): string[][] {
  return [
    sha256 && ['SHA-256 of its text', sha256],
    git && ['Git commit', `${git.commit}${git.isModified ? ' (the file differed from it)' : ''}`],
    cwd && ['First working folder', cwd],
    lock !== undefined && ['Lock', describeLock({ lock, sharedLock })],
    notifyProblem && ['Notices', notifyProblem],
    ['Last event', describeTime(updated)],
  ].filter((row) => Array.isArray(row))
}

/** The folded passes of a step share a row where they ended alike. */
function stepRowsOf({ steps }: RunRecord, isFolded: (key: string) => boolean): string[][] {
  const groups = Map.groupBy(steps, ({ key, status, message }) =>
    isFolded(key) ? [idOf(key), status, message].join('\n') : key,
  )
  return [...groups.values()].flatMap(([first, ...rest]) => {
    if (!first) return []
    const { id, key, title, irreversible, status, message = '' } = first
    const name = `${title}${rest.length ? `, and ${rest.length} more` : ''}${irreversible ? ' (irreversible)' : ''}`
    if (!rest.length) return [[name, key, status, message]]
    return [[name, id, status, `For ${describePasses([key, ...rest.map((step) => step.key)])}. ${message}`.trim()]]
  })
}

export function attemptSection(attempt: AttemptRecord): RootContent[] {
  const { seconds, exit, tries = 1, message, output, values, commands, notes = [] } = attempt
  const facts = [
    `Started ${describeTime(attempt.started)}${attempt.host ? ` on ${attempt.host}` : ''}`,
    seconds !== undefined && `took ${seconds.toFixed(1)} s`,
    tries > 1 && `${tries} tries`,
    exit !== undefined && `exit code ${exit}`,
  ]
  const listed = (lines: ShownLine[]): string[] =>
    lines.map((line) => `${line.mark === 'mismatch' ? '✘' : ' '} ${line.text}`)
  return [
    heading(3, titleOfAttempt(attempt)),
    paragraph(`${facts.filter(Boolean).join(', ')}.`),
    code(attempt.lang === 'zx' ? 'js' : 'sh', attempt.code),
    ...(Object.keys(values).length ? [paragraph(`With ${describeValues(values)}.`)] : []),
    ...(commands ? [paragraph('It ran:'), code('sh', commands.join('\n'))] : []),
    ...(output.trim() ? [paragraph('Output:'), code('text', output)] : [paragraph('No output was recorded.')]),
    ...attempt.verdicts.flatMap(({ ok, mode, expected, seen }) => [
      paragraph(`The expectation (${mode}) ${ok ? 'held' : 'did not hold'}:`),
      code('text', (ok ? listed(expected) : ['Expected:', ...listed(expected), 'Seen:', ...listed(seen)]).join('\n')),
    ]),
    ...(message === undefined ? notes : [message, ...notes]).map((text) => paragraph(text)),
  ]
}
